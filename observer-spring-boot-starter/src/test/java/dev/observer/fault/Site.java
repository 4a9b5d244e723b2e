package dev.observer.fault;

import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.util.List;

/** A database with one way of capturing, and the faults that are peculiar to it. */
interface Site extends AutoCloseable {

    /** For the names of the run's files. */
    String name();

    TestDatabase database();

    /** How the instances in the test's own JVM reach it. */
    default String url() {
        return database().url();
    }

    /** The properties that choose this way of capturing. */
    List<String> settings();

    /** Creates the table that {@link Journal#ON_SQLITE} does. */
    String journalTable();

    List<Fault> faults();

    /** Runs once the tables have their first rows. */
    default void addKeys() {}

    /** What the oracle allows after a fault at this site. */
    default Cause causeAfter(Fault fault, Cause own) {
        return own;
    }

    /** False if there can be only one instance, and no durable consumer. */
    default boolean storesLog() {
        return true;
    }

    default Copy.Repeats snapshotListenersRepeats() {
        return Copy.Repeats.NOTHING;
    }

    /** Writers that do not use the starter. */
    default Writers otherPrograms(long seed) {
        return new Writers(0, seed, random -> 0);
    }

    @Override
    void close() throws IOException, InterruptedException;
}
