package dev.observer.fault;

import dev.observer.ChangeListener;
import dev.observer.ChangesMissed;
import dev.observer.RowChange;
import dev.observer.SnapshotSignal;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** One durable listener for each way of meeting a gap, one that coalesces, and one that takes keys. */
class DurableListeners implements AutoCloseable {
    private static final String TABLES = "${fault.tables:w}";

    private final Path folder;
    private final SingleConnectionDataSource outside;
    private final Journal ledger;
    private final Journal net;
    private final Shelves shelves;
    private final Journal index;
    private final Journal hook;

    DurableListeners(
            JdbcTemplate jdbc, @Value("${fault.folder}") String folder, @Value("${fault.outside}") String url) {
        this.folder = Path.of(folder);
        this.outside = new SingleConnectionDataSource(url, true);
        this.ledger = new Journal(Oracle.LEDGER, () -> jdbc);
        this.net = new Journal(Oracle.NET, () -> jdbc);
        this.shelves = new Shelves(() -> jdbc);
        this.index = new Journal(Oracle.INDEX, () -> jdbc);
        this.hook = new Journal(Oracle.HOOK, () -> new JdbcTemplate(outside));
    }

    @ChangeListener(tables = TABLES, durable = Oracle.LEDGER, transactional = true)
    void ledger(List<RowChange> changes) {
        ledger.append(changes);
        Problem.meet(folder, false);
    }

    @ChangeListener(tables = TABLES, durable = Oracle.LEDGER, transactional = true)
    void ledger(ChangesMissed gap) {
        ledger.append(List.of(gap));
    }

    @ChangeListener(tables = TABLES, durable = Oracle.INDEX, transactional = true, snapshot = true)
    void index(List<RowChange> changes) {
        index.append(changes);
        Problem.meet(folder, false);
    }

    @ChangeListener(tables = TABLES, durable = Oracle.INDEX, transactional = true, snapshot = true)
    void index(SnapshotSignal signal) {
        index.append(List.of(signal));
    }

    @ChangeListener(tables = "w", durable = Oracle.NET, transactional = true, coalesce = true)
    void net(List<RowChange> changes) {
        net.append(changes.stream().map(Copy::netLine).collect(Collectors.joining("\n")));
        Problem.meet(folder, false);
    }

    @ChangeListener(tables = "w", durable = Oracle.NET, transactional = true)
    void net(ChangesMissed gap) {
        net.append(List.of(gap));
    }

    @ChangeListener(
            tables = "shelf",
            include = Shelves.JOIN,
            durable = Oracle.SHELVES,
            transactional = true,
            snapshot = true)
    void shelves(Set<Integer> ids) {
        shelves.reindex(ids);
        Problem.meet(folder, false);
    }

    /** It has no method for gaps, so one pauses it. */
    @ChangeListener(tables = "w", durable = Oracle.HOOK, concurrency = "4")
    void hook(List<RowChange> changes) {
        if (Problem.POISON.isOn(folder)
                && changes.stream().anyMatch(change -> change.key().get("id", Integer.class) == Oracle.QUIET_ROW)) {
            throw new IllegalStateException("poison");
        }
        hook.append(changes);
        Problem.meet(folder, false);
    }

    @Override
    public void close() {
        outside.destroy();
    }
}
