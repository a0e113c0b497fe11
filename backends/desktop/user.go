package desktop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
)

// hasPasswdEntry reports whether the system knows a name for this process's user. It also returns true if it cannot tell.
func hasPasswdEntry(ctx context.Context, env []string) bool {
	uid := strconv.Itoa(os.Getuid())
	if passwd, _ := os.ReadFile("/etc/passwd"); strings.Contains(string(passwd), ":x:"+uid+":") {
		return true
	}
	// Only the C library knows the other sources of users, such as LDAP.
	const notFound = 2
	getent := exec.CommandContext(ctx, "getent", "passwd", uid)
	getent.Env = env
	exit, failed := errors.AsType[*exec.ExitError](getent.Run())
	return !failed || exit.ExitCode() != notFound
}

// withPasswdEntry returns an environment in which the user has a name. D-Bus refuses a user who has none, as under
// docker run --user. nss_wrapper makes the C library read a passwd file of our own.
func (f *folder) withPasswdEntry(ctx context.Context, env []string) ([]string, error) {
	if hasPasswdEntry(ctx, env) {
		return env, nil
	}
	uid, gid := os.Getuid(), os.Getgid()
	var libraries []string
	for _, pattern := range []string{"/usr/lib/*-linux-*/", "/usr/lib64/", "/usr/lib/"} {
		found, _ := filepath.Glob(pattern + "libnss_wrapper.so")
		libraries = append(libraries, found...)
	}
	if len(libraries) == 0 {
		return nil, fault.New(fault.Environment, "user id %d has no entry in /etc/passwd, and D-Bus refuses such a user: "+
			"install libnss-wrapper (apt-get install libnss-wrapper), or add the user (useradd --uid %[1]d tester)", uid)
	}
	passwd, _ := os.ReadFile("/etc/passwd")
	group, _ := os.ReadFile("/etc/group")
	err := f.write(map[string]string{
		"passwd": fmt.Sprintf("kasmstar:x:%d:%d::%s:/bin/sh\n%s", uid, gid, proc.Getenv(env, "HOME"), passwd),
		"group":  fmt.Sprintf("%s\nkasmstar:x:%d:\n", strings.TrimSpace(string(group)), gid),
	})
	// The loader finds the library for each program's own architecture.
	return proc.With(env, "LD_PRELOAD="+strings.TrimSpace(proc.Getenv(env, "LD_PRELOAD")+" libnss_wrapper.so"),
		"NSS_WRAPPER_PASSWD="+filepath.Join(f.path, "passwd"), "NSS_WRAPPER_GROUP="+filepath.Join(f.path, "group")), err
}
