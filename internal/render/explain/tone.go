package explain

// Tone is how a word of judgement should strike the reader.
type Tone string

// The tones.
const (
	Good     Tone = "good"
	Aside    Tone = "aside"
	Due      Tone = "due"
	Doubtful Tone = "doubtful"
	Bad      Tone = "bad"
)

// ToneOf gives the tone of a verdict, status, strength, level or stage. An unknown word is bad.
func ToneOf(word string) Tone {
	switch word {
	case "allowed", "done", "ok", "pass", "reused", "ready", "landed", "clean", "strong":
		return Good
	case "waived", "notice", "proposal", "building", "skipped", "not run", "not judged", "absent", "ran", Pending:
		return Aside
	case "stale", "missing", Waiting:
		return Due
	case "inconclusive", "warning", "flaky", "partial", "weak":
		return Doubtful
	}
	return Bad
}
