package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.SnapshotSignal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A table as one listener knows it, from events alone. Each change must follow from the last, unless a gap comes to
 * explain it. After a gap it knows only the rows that have changed since, until it is {@link #reload reloaded}.
 */
final class Copy {
    static final String SNAPSHOT = "a snapshot";
    private static final String ABSENT = "-";

    /** What the listener may be sent twice. */
    enum Repeats {
        NOTHING,
        /** Nor, as it coalesces, two changes to a row in one transaction. */
        NO_ROW_IN_A_TRANSACTION,
        /** Changes that its snapshot already held. */
        AFTER_A_SNAPSHOT,
        /** Any change, with the same id. */
        ANYTHING
    }

    private final String name;
    private final Repeats repeats;
    private final Map<String, String> rows = new HashMap<>();
    private final List<String> breaks = new ArrayList<>();
    private final List<String> alarms = new ArrayList<>();
    private final Set<String> changedInTransaction = new HashSet<>();
    private Set<String> ids = new HashSet<>();
    private Set<String> formerIds = Set.of();
    private boolean whole;
    private boolean loading;
    private long digest;
    private long repeated;

    Copy(String name, Repeats repeats) {
        this.name = name;
        this.repeats = repeats;
    }

    /** An event as text, which a listener in another JVM can store. */
    static String line(DatabaseEvent event) {
        if (event instanceof RowChange change) {
            String id = change.table().equals("w") ? change.id() : "";
            return change(id, String.valueOf(change.key().get("id")), change.before(), change.after());
        }
        return event instanceof SnapshotSignal signal ? signal.kind().name() : gap(((ChangesMissed) event).reason());
    }

    /** Net changes have ids of their own, so this has the transaction's. */
    static String netLine(RowChange change) {
        return change(change.transactionId(), String.valueOf(change.key().get("id")), change.before(), change.after());
    }

    static String change(String id, String key, Row before, Row after) {
        return "CHANGE\t" + id + "\t" + key + "\t" + value(before) + "\t" + value(after);
    }

    static String gap(String reason) {
        return "GAP\t" + reason;
    }

    private static Object value(Row row) {
        return row == null ? ABSENT : row.get("n");
    }

    String name() {
        return name;
    }

    synchronized void apply(String line) {
        String[] fields = line.split("\t", -1);
        switch (fields[0]) {
            case "CHANGE" -> change(fields[1], fields[2], fields[3], fields[4]);
            case "GAP" -> {
                forget();
                alarms.add(fields[1]);
            }
            case "STARTED" -> {
                forget();
                alarms.add(SNAPSHOT);
                whole = true;
                loading = true;
            }
            case "FINISHED" -> loading = false;
            default -> throw new IllegalArgumentException(line);
        }
    }

    private void change(String id, String key, String before, String after) {
        if (repeats == Repeats.ANYTHING && (formerIds.contains(id) || !ids.add(id))) {
            repeated++;
            return;
        }
        if (repeats == Repeats.NO_ROW_IN_A_TRANSACTION && !changedInTransaction.add(id + " " + key)) {
            broken("transaction " + id + " changes row " + key + " twice");
        }
        String known = rows.put(key, after);
        if (known == null) {
            known = whole ? ABSENT : before;
        }
        if (!known.equals(before) && !(repeats == Repeats.AFTER_A_SNAPSHOT && alarms.contains(SNAPSHOT))) {
            broken(id + " changes row " + key + " from " + before + " to " + after + ", but it was " + known);
        }
        digest += id.hashCode();
    }

    synchronized void broken(String how) {
        if (breaks.size() < 5) {
            breaks.add(how);
        }
    }

    synchronized void forget() {
        rows.clear();
        breaks.clear();
        changedInTransaction.clear();
        whole = false;
    }

    synchronized boolean has(int id, int n) {
        return !loading && String.valueOf(n).equals(rows.get(String.valueOf(id)));
    }

    /** The reason of each gap since the last reload, and {@link #SNAPSHOT} for each snapshot. */
    synchronized List<String> alarms() {
        return List.copyOf(alarms);
    }

    /** Sums up the ids of the changes since the last reload. Empty if it may rightly lack some. */
    synchronized Optional<Long> digest() {
        return whole && alarms.isEmpty() && repeats != Repeats.NO_ROW_IN_A_TRANSACTION
                ? Optional.of(digest)
                : Optional.empty();
    }

    synchronized long repeated() {
        return repeated;
    }

    synchronized void assertMatches(Map<String, String> source) {
        assertThat(breaks)
                .as("%s has missed or misread changes, and was not told", name)
                .isEmpty();
        Set<String> known = new TreeSet<>(rows.keySet());
        if (whole) {
            known.addAll(source.keySet());
        }
        assertThat(known.stream()
                        .filter(key -> !rows.getOrDefault(key, ABSENT).equals(source.getOrDefault(key, ABSENT)))
                        .map(key -> "row " + key + " is " + rows.get(key) + " for " + source.get(key)))
                .as("%s differs from its source, and was not told", name)
                .isEmpty();
    }

    /** Makes up for any gap, while nobody writes. */
    synchronized void reload(Map<String, String> source) {
        forget();
        rows.putAll(source);
        whole = true;
        alarms.clear();
        digest = 0;
        formerIds = ids;
        ids = new HashSet<>();
    }
}
