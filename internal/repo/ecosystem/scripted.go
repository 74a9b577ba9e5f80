package ecosystem

import "strings"

func denoTests(p project) *Candidate {
	if p.has("package.json") && nodeTests(p) != nil || len(p.find("*[._]test.*", "test.*")) == 0 {
		return nil
	}
	command := "deno test"
	if strings.Contains(p.text("deno.json")+p.text("deno.jsonc"), `"test": "deno test`) {
		command = "deno task test"
	}
	return p.tests("deno-test", command).reportingTo("--junit-path=", "deno.xml")
}

func rubyTests(p project) *Candidate {
	tests := func(prefix string, setup ...string) *Candidate {
		switch {
		case len(p.find("*_spec.rb")) > 0 && (p.has(".rspec") || !strings.Contains(p.text("Rakefile"), "TestTask")):
			return p.tests("rspec", prefix+"rspec", setup...).reportingTo("--format progress --format json --out ", "rspec.json")
		case p.has("Rakefile") && p.has("test", "spec"):
			return p.tests("rake", prefix+"rake test", setup...)
		}
		return nil
	}
	unbundled := tests("")
	if unbundled == nil || !p.has("Gemfile") {
		return unbundled
	}
	c := tests("bundle exec ", "bundle config set --local path vendor/bundle && bundle install")
	if !p.has("Gemfile.lock") {
		c.Otherwise = []*Candidate{unbundled}
	}
	return c
}

func phpTests(p project) *Candidate {
	manifest := p.text("composer.json")
	global := p.tests("phpunit", "phpunit").reportingTo("--log-junit ", "phpunit.xml")
	if manifest == "" {
		return global
	}
	program := "phpunit"
	if strings.Contains(manifest, `"pestphp/pest"`) {
		program = "pest"
	}
	c := p.tests(program, "vendor/bin/"+program, "composer install --no-interaction")
	if !p.has("composer.lock") {
		c.Otherwise = []*Candidate{global}
	}
	return c.reportingTo("--log-junit ", "phpunit.xml")
}
