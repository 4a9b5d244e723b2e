package dev.observer.internal.durable;

/** What an instance's consumers have in common, so that the database's work does not grow with their number. */
record SharedServices(ConsumerRows rows, CursorWriter cursors, LiveListenersFirst liveFirst) {}
