package dev.observer.fault;

import static java.util.stream.Collectors.joining;

import dev.observer.DatabaseEvent;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;

/** What one durable listener has received, on whichever instance. It is kept in a table, from which the oracle reads it. */
final class Journal {
    static final String ON_SQLITE =
            "CREATE TABLE journal (seq INTEGER PRIMARY KEY AUTOINCREMENT, listener TEXT, heard TEXT)";

    private final String listener;
    private final Supplier<JdbcTemplate> jdbc;
    private long read;

    Journal(String listener, Supplier<JdbcTemplate> jdbc) {
        this.listener = listener;
        this.jdbc = jdbc;
    }

    void append(List<? extends DatabaseEvent> events) {
        append(events.stream().map(Copy::line).collect(joining("\n")));
    }

    synchronized void append(String lines) {
        jdbc.get().update("INSERT INTO journal (listener, heard) VALUES (?, ?)", listener, lines);
    }

    /** Applies what is new since the last call. */
    void replay(Consumer<String> reader) {
        RowCallbackHandler apply = row -> {
            row.getString(2).lines().forEach(reader);
            read = row.getLong(1);
        };
        jdbc.get()
                .query(
                        "SELECT seq, heard FROM journal WHERE listener = ? AND seq > ? ORDER BY seq",
                        apply,
                        listener,
                        read);
    }

    void deleteReplayed() {
        jdbc.get().update("DELETE FROM journal WHERE listener = ? AND seq <= ?", listener, read);
    }
}
