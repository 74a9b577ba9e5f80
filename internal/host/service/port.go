package service

import (
	"context"
	"net"
	"time"
)

// freePort has the system pick a port, and returns once it is free again.
func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	address := listener.Addr().(*net.TCPAddr)
	listener.Close()
	// A process that is being started meanwhile holds a copy of the listener until its program loads.
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	for dial(ctx, address.String()) == nil {
		time.Sleep(time.Millisecond)
	}
	return address.Port, nil
}
