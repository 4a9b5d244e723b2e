package dev.observer.fault;

import dev.observer.ChangeListener;
import dev.observer.Operation;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.SnapshotSignal;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Two listeners that take their time over the snapshot of a table with a text key. */
class WordListeners implements AutoCloseable {

    static final String EXACT = "catalogue";
    static final String AT_LEAST_ONCE = "search";

    private static final Duration PER_ROW = Duration.ofMillis(2);

    private final SingleConnectionDataSource outside;
    private final Journal exact;
    private final Journal atLeastOnce;

    WordListeners(JdbcTemplate jdbc, @Value("${fault.outside}") String url) {
        this.outside = new SingleConnectionDataSource(url, true);
        this.exact = new Journal(EXACT, () -> jdbc);
        this.atLeastOnce = new Journal(AT_LEAST_ONCE, () -> new JdbcTemplate(outside));
    }

    @ChangeListener(tables = "words", durable = EXACT, snapshot = true, transactional = true)
    void exact(List<RowChange> changes) {
        dawdle(changes);
        exact.append(lines(changes));
    }

    @ChangeListener(durable = EXACT)
    void exact(SnapshotSignal signal) {
        exact.append(List.of(signal));
    }

    @ChangeListener(tables = "words", durable = AT_LEAST_ONCE, snapshot = true)
    void atLeastOnce(List<RowChange> changes) {
        atLeastOnce.append(lines(changes));
        dawdle(changes);
    }

    @ChangeListener(durable = AT_LEAST_ONCE)
    void atLeastOnce(SnapshotSignal signal) {
        atLeastOnce.append(List.of(signal));
    }

    private static void dawdle(List<RowChange> changes) {
        long rows = changes.stream()
                .filter(change -> change.operation() == Operation.SNAPSHOT)
                .count();
        LockSupport.parkNanos(PER_ROW.toNanos() * rows);
    }

    /** Each change takes its old row away and puts its new one in, since the key may have moved. */
    private static String lines(List<RowChange> changes) {
        return changes.stream()
                .map(change -> (change.before() == null
                                ? ""
                                : Copy.change(change.id(), key(change.before()), change.before(), null) + "\n")
                        + (change.after() == null
                                ? ""
                                : Copy.change(change.id(), key(change.after()), null, change.after()) + "\n"))
                .collect(Collectors.joining());
    }

    private static String key(Row row) {
        return row.get("word") + "/" + row.get("part");
    }

    @Override
    public void close() {
        outside.destroy();
    }
}
