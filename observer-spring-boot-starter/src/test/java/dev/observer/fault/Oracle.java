package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers;
import dev.observer.support.TestApp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;

/** Judges a run: every copy equals its source or was told, and each is told what the fault requires and nothing without a cause. Nobody may write meanwhile. */
final class Oracle {
    static final String LIVE = "live";
    static final String LEDGER = "ledger";
    static final String NET = "net";
    static final String SHELVES = "shelves";
    static final String INDEX = "index";
    static final String HOOK = "hook";
    static final String REPLICA = "replica.r";
    static final List<String> CONSUMERS = List.of(
            LEDGER,
            NET,
            SHELVES,
            INDEX,
            HOOK,
            REPLICA,
            MessageOracle.MAIL,
            MessageOracle.PARALLEL,
            MessageOracle.INBOX);

    /** The oracle writes this row, to learn when a copy has all that came before. */
    static final int MARKER_ROW = -1;

    /** Only faults write this row, so no later change covers up a lost one. */
    static final int QUIET_ROW = -2;

    private static final String W = "SELECT id, n FROM w";

    private final Supplier<TestApp> app;
    private final List<Copy> copies = new ArrayList<>();
    private final Map<String, Journal> journals = new HashMap<>();
    private final Alarms alarms = new Alarms();
    private final Shelves shelves;
    private JdbcTemplate replica;
    private int marker;
    private long markAgainAt;
    private long betweenMarks;

    Oracle(Supplier<TestApp> app, Copy live) {
        this.app = app;
        this.shelves = new Shelves(() -> app.get().jdbc());
        copies.add(live);
    }

    /** {@code outside} has the hook's journal. */
    void addConsumers(Copy.Repeats ofIndex, JdbcTemplate outside, JdbcTemplate target) {
        copies.addAll(List.of(
                new Copy(LEDGER, Copy.Repeats.NOTHING),
                new Copy(NET, Copy.Repeats.NO_ROW_IN_A_TRANSACTION),
                new Copy(INDEX, ofIndex),
                new Copy(HOOK, Copy.Repeats.ANYTHING)));
        journals.put(LEDGER, new Journal(LEDGER, () -> app.get().jdbc()));
        journals.put(NET, new Journal(NET, () -> app.get().jdbc()));
        journals.put(INDEX, new Journal(INDEX, () -> app.get().jdbc()));
        journals.put(HOOK, new Journal(HOOK, () -> outside));
        replica = target;
    }

    Alarms alarms() {
        return alarms;
    }

    long repeatedChanges() {
        return copies.stream().mapToLong(Copy::repeated).sum();
    }

    void check(Cause cause) {
        copies.stream()
                .filter(copy -> Set.of(INDEX, HOOK).contains(copy.name())
                        && !cause.requiredOf(copy.name()).isEmpty())
                .forEach(this::awaitAlarm);
        settle();
        Map<String, String> w = rows(app.get().jdbc(), W);
        Map<String, String> both = rows(app.get().jdbc(), W + " UNION ALL SELECT id, n FROM v");
        Function<Copy, Map<String, String>> source =
                copy -> Set.of(LEDGER, INDEX).contains(copy.name()) ? both : w;
        copies.forEach(copy -> copy.assertMatches(source.apply(copy)));
        if (replica != null) {
            assertThat(rows(replica, W)).as("the replica").isEqualTo(w);
            shelves.check();
        }
        assertThat(copies.stream().flatMap(copy -> copy.digest().stream()).distinct())
                .as("all listeners receive the same changes, with the same ids")
                .hasSizeLessThan(2);
        for (Copy copy : copies) {
            alarms.judge(copy.name(), copy.alarms(), cause);
            copy.reload(source.apply(copy));
        }
        journals.values().forEach(journal -> Waits.until(journal::deleteReplayed));
    }

    /** The marker can overtake a snapshot, since an outdated table's changes go on, and a reason in a status. */
    private void awaitAlarm(Copy copy) {
        settle();
        Waits.until(() -> {
            readConsumers();
            assertThat(copy.alarms()).as("%s was not told", copy.name()).isNotEmpty();
        });
    }

    /** Waits until every copy has all that was committed, and every consumer is in good health. */
    void settle() {
        markSoon();
        Waits.until(() -> {
            markIfDue();
            if (replica != null) {
                readConsumers();
            }
            assertThat(copies.stream()
                            .filter(copy -> !copy.has(MARKER_ROW, marker))
                            .map(Copy::name))
                    .as("the copies that are behind")
                    .isEmpty();
        });
    }

    private void markSoon() {
        markAgainAt = System.nanoTime();
        betweenMarks = TimeUnit.MILLISECONDS.toNanos(700);
    }

    /** A gap may swallow the marker, so it is written again, ever more seldom. */
    private void markIfDue() {
        if (System.nanoTime() - markAgainAt >= 0) {
            app.get().observer().refreshSchema();
            app.get().jdbc().update("UPDATE w SET n = ? WHERE id = ?", ++marker, MARKER_ROW);
            betweenMarks += betweenMarks / 2;
            markAgainAt = System.nanoTime() + betweenMarks;
        }
    }

    private void readConsumers() {
        List<DurableConsumers.Status> statuses = app.get().consumers().list();
        statuses.stream().filter(status -> status.name().equals(HOOK)).forEach(this::attendTo);
        assertThat(statuses).hasSize(CONSUMERS.size()).allSatisfy(status -> {
            assertThat(status.state()).as("%s", status).isEqualTo(DurableConsumers.State.ACTIVE);
            assertThat(status.reason()).as("%s", status).isNull();
            assertThat(status.lag() + status.deadLetters()).as("%s", status).isZero();
        });
        copies.stream()
                .filter(copy -> !copy.name().equals(LIVE))
                .forEach(copy -> journals.get(copy.name()).replay(copy::apply));
        assertThat(rows(replica, W + " WHERE id = " + MARKER_ROW))
                .as("the replica")
                .containsValue(String.valueOf(marker));
    }

    /** The hook is told of a gap by its status. An operator takes note, and lets it go on. */
    private void attendTo(DurableConsumers.Status hook) {
        if (hook.reason() != null
                && Pattern.compile("may have been missed|a schema change")
                        .matcher(hook.reason())
                        .find()) {
            journals.get(HOOK).append(Copy.gap(hook.reason()));
            app.get().consumers().retry(HOOK);
            markSoon();
        }
    }

    private static Map<String, String> rows(JdbcTemplate jdbc, String query) {
        Map<String, String> rows = new TreeMap<>();
        Waits.until(() -> jdbc.query(query, (RowCallbackHandler) row -> rows.put(row.getString(1), row.getString(2))));
        return rows;
    }
}
