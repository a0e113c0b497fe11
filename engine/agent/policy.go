package agent

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/files"
	"kasmstar/report"
)

const maxSkillBytes = 64 << 10

// loadPolicy returns the text of a task's rules for the model, and their entry in the record.
func loadPolicy(task Task) (string, *report.Policy, error) {
	rules, policy := strings.TrimSpace(task.Policy), report.Policy{Source: "inline"}
	if task.Skill != "" {
		name, body, err := readSkill(task.Skill)
		if err != nil {
			return "", nil, fault.New(fault.Scenario, "skill %s: %w", task.Skill, err)
		}
		rules, policy = strings.TrimSpace(body+"\n\n"+rules), report.Policy{Source: "skill", SkillName: name}
	}
	if rules == "" {
		return "", nil, nil
	}
	policy.Hash = report.Word(fmt.Sprintf("%x", sha256.Sum256([]byte(rules))))
	return rules, &policy, nil
}

// readSkill reads a text file with optional YAML front matter. The skill's name comes from
// the front matter. It defaults to the file's name, or to the folder's name for a SKILL.md.
func readSkill(path string) (name, body string, err error) {
	if body, err = files.Read(path, maxSkillBytes); err != nil {
		return "", "", err
	}
	if name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)); name == "SKILL" {
		absolute, _ := filepath.Abs(path) // the file has just been read, so its path resolves
		name = filepath.Base(filepath.Dir(absolute))
	}
	if head, rest, closed := strings.Cut(body+"\n", "\n---\n"); closed && strings.HasPrefix(head, "---\n") {
		front := struct{ Name string }{name}
		if err := yaml.Unmarshal([]byte(head), &front); err != nil {
			return "", "", fmt.Errorf("its front matter: %w", err)
		}
		name, body = front.Name, rest
	}
	if body = strings.TrimSpace(body); body == "" {
		return "", "", errors.New("the file has no rules")
	}
	return name, body, nil
}
