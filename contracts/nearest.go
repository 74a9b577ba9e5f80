package contracts

import (
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Nearest suggests the known name that word was probably meant to be: one that
// differs in case or punctuation, by one or two typing errors, or by a start
// or an ending, as minimumTests does from minimum.
func Nearest(word string, known []string) (string, bool) {
	typed := letters(word)
	best, least := "", unrelated
	for _, name := range known {
		if d := distance(typed, letters(name)); d < least {
			best, least = name, d
		}
	}
	return best, least < unrelated
}

// Distances above the two typing errors that are allowed.
const (
	extended  = 3 // one name starts or ends with the other
	unrelated = 4
)

func distance(a, b []rune) int {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) == 0 {
		return unrelated
	}
	typos := 2
	if len(b) < 6 {
		typos = 1
	}
	short, long := string(a), string(b)
	if len(b)-len(a) <= typos {
		if swapped(a, b) {
			return 1
		}
		if d := levenshtein.ComputeDistance(short, long); d <= typos && d < len(a) {
			return d
		}
	}
	if len(a) >= 4 && (strings.HasPrefix(long, short) || len(a) >= 6 && strings.HasSuffix(long, short)) {
		return extended
	}
	return unrelated
}

// swapped reports whether a and b differ only in the order of two neighbours.
func swapped(a, b []rune) bool {
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && string(a[i+2:]) == string(b[i+2:])
		}
	}
	return false
}

// letters is a name without its case, spaces and punctuation.
func letters(name string) []rune {
	return []rune(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) {
			return unicode.ToLower(r)
		}
		return -1
	}, name))
}
