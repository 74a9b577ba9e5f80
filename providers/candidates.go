package providers

import (
	"cmp"
	"slices"
)

// candidates finds the requirements that a test could fall under, in a time that
// does not grow with their number. It is a trie of clues: for each requirement,
// a text that every test under it holds in its name.
type candidates struct {
	next map[trieEdge]int
	// ending has the requirements whose clue ends at a node; the root is node 0.
	ending map[int][]*requirement
}

type trieEdge struct {
	node   int
	letter byte
}

func candidatesAmong(all []*requirement) candidates {
	uses := map[string]int{}
	for _, q := range all {
		for _, literal := range q.pattern.literals {
			uses[literal]++
		}
	}
	uses[""] = len(all) + 1 // every name holds it
	rarer := func(a, b string) int { return cmp.Or(cmp.Compare(uses[a], uses[b]), cmp.Compare(len(b), len(a))) }

	c := candidates{map[trieEdge]int{}, map[int][]*requirement{}}
	for _, q := range all {
		c.add(slices.MinFunc(q.pattern.literals, rarer), q)
		if q.byID {
			c.add(q.pattern.text, q)
		}
	}
	return c
}

func (c candidates) add(clue string, q *requirement) {
	node := 0
	for i := range len(clue) {
		edge := trieEdge{node, clue[i]}
		if c.next[edge] == 0 {
			c.next[edge] = len(c.next) + 1
		}
		node = c.next[edge]
	}
	c.ending[node] = append(c.ending[node], q)
}

// in gives the requirements whose clue lies in any of the texts.
func (c candidates) in(texts ...string) map[*requirement]bool {
	found := map[*requirement]bool{}
	reach := func(node int) {
		for _, q := range c.ending[node] {
			found[q] = true
		}
	}
	reach(0)
	for _, text := range texts {
		for start := range len(text) {
			for node, i := 0, start; i < len(text); i++ {
				node = c.next[trieEdge{node, text[i]}]
				if node == 0 {
					break
				}
				reach(node)
			}
		}
	}
	return found
}
