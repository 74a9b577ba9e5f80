// Package problem has the one error type that tells the user what to do next.
package problem

import (
	"errors"
	"fmt"
)

// Error is a cause, and the step that mends it.
type Error struct {
	Cause error
	Next  string
	// Refused marks a request that was understood and turned down. It blocks (exit 1),
	// whereas any other error means that the tool could not judge (exit 2).
	Refused bool
}

// Errorf is [fmt.Errorf] for an error that [Error.WithNext] then completes.
func Errorf(format string, args ...any) *Error {
	return &Error{Cause: fmt.Errorf(format, args...)}
}

// Refusef is [Errorf] for a refusal.
func Refusef(format string, args ...any) *Error {
	return &Error{Cause: fmt.Errorf(format, args...), Refused: true}
}

// WithNext sets the next step.
func (e *Error) WithNext(format string, args ...any) error {
	e.Next = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.Cause.Error() }

func (e *Error) Unwrap() error { return e.Cause }

// Next is the outermost next step that an error carries, or empty.
func Next(err error) string {
	e, found := errors.AsType[*Error](err)
	switch {
	case !found:
		return ""
	case e.Next == "":
		return Next(e.Cause)
	}
	return e.Next
}

// IsRefusal reports whether an error is, or wraps, a refusal.
func IsRefusal(err error) bool {
	e, found := errors.AsType[*Error](err)
	return found && (e.Refused || IsRefusal(e.Cause))
}
