package dev.observer.internal.state;

import dev.observer.internal.log.ChangeLog;

/** What a database that has a stored log offers to durable consumers. */
public record Storage(ChangeLog log, Snapshots snapshots, Leases leases, StateStore state) {}
