package dev.observer.internal.state;

import dev.observer.internal.log.ChangeLog;

/** What a database that has a stored log offers to durable consumers. */
public record Storage(ChangeLog log, Snapshots snapshots, Leases leases, StateAccess state) {

    public ConsumerTable consumers() {
        return new ConsumerTable(state);
    }

    public DeclarationTable declarations() {
        return new DeclarationTable(state);
    }

    public ConsumerControls controls() {
        return new ConsumerControls(state);
    }

    public DeadLetterTable deadLetters(String consumer) {
        return new DeadLetterTable(state, consumer);
    }

    public FailureTable failures(String consumer) {
        return new FailureTable(state, consumer);
    }

    public InboxTable inbox() {
        return new InboxTable(state);
    }
}
