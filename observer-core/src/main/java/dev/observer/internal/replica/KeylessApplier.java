package dev.observer.internal.replica;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.entry.RowKey;
import dev.observer.internal.replica.connection.Target;
import dev.observer.internal.replica.connection.WriteTally;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes the changes to a table without a key. A row is told by all its values, and only the number of its copies counts. */
final class KeylessApplier implements TableChanges {
    /** Finding a row may take a scan of the table. Past this many, one comparison of the whole costs less. */
    private static final int MOST_SEARCHES = 500;

    private final Target target;
    private final TableWriter writer;
    private final TargetTriggers triggers;
    private final String copies;

    /** The positions in a source row of the columns that an update of a parent changes. */
    private final int[] following;

    /** How many copies of each row are yet to be inserted, or if negative deleted. */
    private final Map<RowKey, Due> due = new LinkedHashMap<>();

    /** How many copies of each row there must be in the end, where triggers could make it otherwise. */
    private final Map<RowKey, Long> expected = new HashMap<>();

    private final List<NetChange> waiting = new ArrayList<>();
    private final WriteTally tally = new WriteTally();
    private int searches;
    private @Nullable Refusal refusal;

    private record Due(int copies, LogPosition position) {}

    KeylessApplier(Target target, TableWriter writer, TargetTriggers triggers) {
        this.target = target;
        this.writer = writer;
        this.triggers = triggers;
        this.copies = writer.from()
                + writer.mapping().fields().stream()
                        .map(field -> " AND " + target.dialect().same(field, field.placeholder()))
                        .collect(joining());
        this.following = writer.parents().stream()
                .filter(TargetTable.Reference::follows)
                .flatMap(reference -> reference.columns().stream())
                .mapToInt(writer.mapping()::indexOf)
                .filter(index -> index >= 0)
                .toArray();
    }

    @Override
    public TableWriter writer() {
        return writer;
    }

    @Override
    public void add(Entry.Change change, LogPosition position) throws SQLException {
        @Nullable Object[] before = change.before();
        @Nullable Object[] after = change.after();
        if (before != null
                && after != null
                && IntStream.of(following).anyMatch(i -> !Objects.deepEquals(before[i], after[i]))) {
            throw cannotApply("a cascade may have changed a row already");
        }
        if (before != null) {
            add(before, new Due(-1, position));
        }
        if (after != null) {
            add(after, new Due(1, position));
        }
    }

    private void add(@Nullable Object[] row, Due change) throws SQLException {
        RowKey key = new RowKey(writer.mapping().values(row));
        due.merge(key, change, (old, next) -> new Due(old.copies() + next.copies(), next.position()));
        if (triggers.reach(writer)) {
            Long known = expected.get(key);
            if (known == null) {
                search();
            }
            expected.put(key, (known == null ? count(key) : known) + change.copies());
        }
    }

    @Override
    public void flush() throws SQLException {
        List<NetChange> rows = new ArrayList<>();
        for (Map.Entry<RowKey, Due> change : due.entrySet()) {
            RowKey key = change.getKey();
            int number = change.getValue().copies();
            if (number < 0) {
                delete(key, -number, change.getValue().position());
            } else {
                rows.addAll(Collections.nCopies(
                        number,
                        new NetChange(
                                key,
                                key.values(),
                                null,
                                false,
                                change.getValue().position())));
            }
        }
        due.clear();
        insert(rows);
    }

    private void delete(RowKey key, int number, LogPosition position) throws SQLException {
        search();
        String id = String.join(", ", writer.mapping().table().rowId());
        List<@Nullable Object> values = new ArrayList<>(at(key));
        values.add((long) number);
        long[] found = {0};
        if (!target.attempt(() -> found[0] = target.write(
                "DELETE FROM " + writer.mapping().table().ownRows() + " WHERE (" + id + ") IN (SELECT " + id + copies
                        + " LIMIT ?)",
                values))) {
            throw new Refusal(target.lastRefusal(), NetChange.gone(key, true, position)).explain(target, writer);
        }
        if (found[0] < number) {
            throw cannotApply("a row that was to be deleted was not found");
        }
        tally.add(0, 0, number);
    }

    private void insert(List<NetChange> rows) throws SQLException {
        if (rows.isEmpty() || tryToInsert(rows)) {
            return;
        }
        for (NetChange row : rows) {
            if (!tryToInsert(List.of(row))) {
                refusal = new Refusal(target.lastRefusal(), row);
                waiting.add(row);
            }
        }
    }

    private boolean tryToInsert(List<NetChange> rows) throws SQLException {
        return target.attempt(() -> {
            tally.add(writer.insert(rows.stream().map(NetChange::values).toList()), 0, 0);
            return true;
        });
    }

    @Override
    public WriteTally tally() {
        return tally;
    }

    /** Nothing tells a row that was inserted from an older one that was made its copy. */
    @Override
    public boolean hasChanged(String condition) {
        return false;
    }

    @Override
    public int retryRows() throws SQLException {
        List<NetChange> rows = List.copyOf(waiting);
        waiting.clear();
        refusal = null;
        insert(rows);
        return waiting.size();
    }

    /** None wait, since no table refers to this one. */
    @Override
    public int retryDeletes() {
        return 0;
    }

    @Override
    public @Nullable Refusal refusal() {
        return refusal;
    }

    @Override
    public int held() {
        return waiting.size();
    }

    @Override
    public void readBack() throws SQLException {
        for (Map.Entry<RowKey, Long> row : expected.entrySet()) {
            if (count(row.getKey()) != row.getValue()) {
                // A resync can tell which column it is.
                throw cannotApply("a trigger changed what was written");
            }
        }
    }

    private long count(RowKey key) throws SQLException {
        return target.query("SELECT count(*)" + copies, at(key), row -> row.getLong(1))
                .get(0);
    }

    private List<@Nullable Object> at(RowKey key) {
        return TableWriter.join(writer.mapping().scopeValue(), key.values());
    }

    private void search() {
        if (++searches > MOST_SEARCHES) {
            throw cannotApply("very many rows would have to be searched for");
        }
    }

    private CannotApplyException cannotApply(String what) {
        return new CannotApplyException("in table " + writer.name() + ", which has no key, " + what, writer.source());
    }
}
