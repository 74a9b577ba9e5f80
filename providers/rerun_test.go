package providers

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

func TestRerunByPlace(t *testing.T) {
	failed := report.Case{Outcome: report.Failed, Place: contracts.Place{Path: "spec/a b_spec.rb", Line: 4}}
	calls := []call{{words: []string{"bundle", "exec", "rspec", "--format", "json"}}}
	assert.Equal(t, "bundle exec rspec 'spec/a b_spec.rb:4'", rerunByPlace(failed, contracts.Execution{}, calls))
	calls[0].dir = "api"
	assert.Equal(t, "cd api && bundle exec rspec 'spec/a b_spec.rb:4'", rerunByPlace(failed, contracts.Execution{}, calls))
	assert.Empty(t, rerunByPlace(failed, contracts.Execution{}, []call{{words: []string{"make", "test"}}}))
	failed.Outcome = report.Passed
	assert.Empty(t, rerunByPlace(failed, contracts.Execution{}, calls))
}
