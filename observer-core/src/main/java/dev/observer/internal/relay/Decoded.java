package dev.observer.internal.relay;

import java.util.List;

/** What a {@link Decoder} finds. Transactions come one after another, in the order of their commits. */
public sealed interface Decoded<P, E> {

    /** An entry of the open transaction, with an estimate of its stored bytes. */
    record Item<P, E>(E entry, long size) implements Decoded<P, E> {}

    /**
     * The end of a transaction. One without items is not stored, or the relay would chase its own commits.
     *
     * @param position where to read on after it
     * @param barrier whether the place must be stored even so, because someone waits for it or the log may be purged
     */
    record Commit<P, E>(P position, boolean barrier) implements Decoded<P, E> {}

    /** The items since the last commit do not count. */
    record Rollback<P, E>() implements Decoded<P, E> {}

    /** All from the last commit up to the place is lost. The entries, which say so, are stored instead. */
    record Gap<P, E>(P position, List<E> entries) implements Decoded<P, E> {}
}
