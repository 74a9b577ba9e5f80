package proc

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// job holds the supervisor and all below it; Windows ends them when it closes.
var job windows.Handle

func adoptOrphans() (err error) {
	job, err = windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(job, windows.CurrentProcess())
}

func (*processTree) reapOrphans() {}

func supervisorAttributes() *syscall.SysProcAttr { return OwnGroup() }

// OwnGroup keeps Ctrl-C from a child.
func OwnGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

func childAttributes() *syscall.SysProcAttr { return nil }

func survivors() []int {
	var list struct {
		assigned, listed uint32
		ids              [4096]uintptr
	}
	// A list that is cut short is completed by the next call.
	_ = windows.QueryInformationJobObject(job, windows.JobObjectBasicProcessIdList,
		uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
	var others []int
	for _, id := range list.ids[:list.listed] {
		if int(id) != os.Getpid() {
			others = append(others, int(id))
		}
	}
	return others
}

// KillGroup ends the leader alone. What it started ends with the supervisor.
func KillGroup(leader *os.Process) { _ = leader.Kill() }

// terminate kills, since Windows has no gentler signal for an arbitrary process.
func terminate(pid int) { kill(pid) }

func kill(pid int) {
	if process, err := os.FindProcess(pid); err == nil {
		_ = process.Kill()
		_ = process.Release()
	}
}
