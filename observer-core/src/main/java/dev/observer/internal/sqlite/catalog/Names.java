package dev.observer.internal.sqlite.catalog;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.SystemTables;
import java.util.Set;

/** The names of our objects. */
public record Names(String prefix) {

    /** In the definition of each of our tables. It tells them from the application's, whatever those are called. */
    public static final String MARK = "/* Observer's own */";

    public SystemTables system() {
        return new SystemTables(prefix);
    }

    public Naming naming() {
        return new Naming("main", true, system());
    }

    public boolean isOurs(String name) {
        return name.startsWith(prefix + "_capture_");
    }

    /** The tables of durable mode. */
    public Set<String> stored() {
        return Set.of(
                prefix + "_meta", prefix + "_log", prefix + "_claim", prefix + "_consumer", prefix + "_dead_letter");
    }

    /** The stored table in which other programs' writes mark a table as written. */
    public String written() {
        return prefix + "$written";
    }

    /** The stored table that takes other programs' changes until they are logged. */
    public String staged() {
        return prefix + "$staged";
    }

    public String echo() {
        return prefix + "_capture_echo";
    }

    public String log() {
        return prefix + "_capture_log";
    }

    public String replacedRows(int layout, int width) {
        return prefix + "_capture_victims_" + layout + "_" + width;
    }

    /** How the names of all our triggers on one attachment start. */
    public String triggers(int attachmentId) {
        return prefix + "_capture_" + attachmentId + "_";
    }
}
