package dev.observer.fault;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;

/**
 * The documents of a listener with {@code include}. A row of {@code w} lies on the shelf whose id is its {@code n}, so each
 * update takes it from one root to another. Like the replica, they must be right whatever has happened.
 */
final class Shelves {

    static final String JOIN = "w.n = shelf.id";

    private static final int COUNT = 1000;
    private static final String EMPTY = "nothing";

    private final Supplier<JdbcTemplate> jdbc;
    private final Journal journal;
    private final Map<Integer, String> documents = new HashMap<>();

    Shelves(Supplier<JdbcTemplate> jdbc) {
        this.jdbc = jdbc;
        this.journal = new Journal(Oracle.SHELVES, jdbc);
    }

    static String[] tables() {
        return new String[] {
            "CREATE TABLE shelf (id INTEGER PRIMARY KEY)",
            IntStream.range(0, COUNT)
                    .mapToObj(id -> "(" + id + ")")
                    .collect(joining(", ", "INSERT INTO shelf VALUES ", ""))
        };
    }

    /** What the listener does. */
    void reindex(Set<Integer> ids) {
        Map<Integer, String> present = load();
        journal.append(ids.stream()
                .map(id -> id + " " + present.getOrDefault(id, EMPTY))
                .collect(joining("\n")));
    }

    /** It waits, since the keys that a gap names can come after later changes. */
    void check() {
        Waits.until(() -> {
            journal.replay(line -> documents.put(Integer.valueOf(line.split(" ")[0]), line.split(" ")[1]));
            Map<Integer, String> present = load();
            assertThat(IntStream.range(0, COUNT)
                            .filter(id -> !present.getOrDefault(id, EMPTY).equals(documents.get(id)))
                            .mapToObj(id -> "shelf " + id + " has " + documents.get(id) + " for " + present.get(id)))
                    .as("the documents of the listener with include")
                    .isEmpty();
        });
        Waits.until(journal::deleteReplayed);
    }

    private Map<Integer, String> load() {
        Map<Integer, String> rows = new HashMap<>();
        jdbc.get().query("SELECT n, id FROM w ORDER BY id", (RowCallbackHandler)
                row -> rows.merge(row.getInt(1), row.getString(2), (some, more) -> some + "," + more));
        return rows;
    }
}
