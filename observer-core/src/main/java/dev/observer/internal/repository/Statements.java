package dev.observer.internal.repository;

import dev.observer.internal.config.Timestamps;
import dev.observer.internal.dialect.Column;
import dev.observer.internal.dialect.TableDialect;
import dev.observer.internal.dialect.TableInfo;
import dev.observer.internal.jdbc.Fragment;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** Writes the statements of one table as it was at one look-up. */
final class Statements {

    private final TableDialect dialect;
    private final String table;
    private final TableInfo info;
    private final Timestamps.Columns stampNames;
    private final @Nullable Clock clock;
    private final Conditions conditions;
    private final @Nullable Column updated;
    private final @Nullable Column created;

    Statements(
            TableDialect dialect, String table, TableInfo info, Timestamps.Columns stampNames, @Nullable Clock clock) {
        this.dialect = dialect;
        this.table = table;
        this.info = info;
        this.stampNames = stampNames;
        this.clock = clock;
        this.conditions = new Conditions(dialect, info);
        this.updated = info.column(stampNames.updated())
                .filter(column -> !column.computed())
                .orElse(null);
        this.created = info.column(stampNames.created())
                .filter(column -> !column.computed())
                .orElse(null);
    }

    TableDialect dialect() {
        return dialect;
    }

    TableInfo info() {
        return info;
    }

    Conditions conditions() {
        return conditions;
    }

    @Nullable
    Column updated() {
        return updated;
    }

    boolean stampsUpdates() {
        return updated != null;
    }

    boolean hasStamps() {
        return updated != null || created != null;
    }

    boolean hasStampMissingFrom(Statements later) {
        return (updated != null && later.updated == null) || (created != null && later.created == null);
    }

    Column requireUpdated(String method) {
        if (updated == null) {
            throw new InvalidDataAccessApiUsageException(
                    method + " needs the column \"" + stampNames.updated() + "\", which table \""
                            + info.name().table() + "\" lacks. Add it, or name another in observer.timestamps.tables.");
        }
        return updated;
    }

    /** The user's values by column. A record may carry stamps that this table has no columns for. */
    Map<Column, @Nullable Object> resolve(Values values) {
        return resolve(values, new HashMap<>());
    }

    /** The same, given the columns that have been found for such names so far. */
    Map<Column, @Nullable Object> resolve(Values values, Map<String, @Nullable Column> found) {
        return values.in(info, List.of(stampNames.updated(), stampNames.created()), found);
    }

    /** What an insert writes. */
    Map<Column, Fragment> forInsert(Map<Column, @Nullable Object> values) {
        Map<Column, Fragment> written = written(
                values, column -> values.get(column) == null && info.key().contains(column));
        Instant now = clock == null ? null : clock.instant();
        Stream.of(created, updated).filter(Objects::nonNull).forEach(column -> written.put(column, stamp(column, now)));
        return written;
    }

    /** What an update writes. The key is left alone, unless the values give another than the row has. */
    Map<Column, Fragment> forUpdate(Map<Column, @Nullable Object> values, Map<Column, Object> key) {
        return forUpdate(values, key, updateStamp());
    }

    /** The same, given the {@link #updateStamp}. */
    Map<Column, Fragment> forUpdate(
            Map<Column, @Nullable Object> values, Map<Column, Object> key, @Nullable Fragment stamp) {
        Map<Column, Fragment> written = written(
                values,
                column -> key.containsKey(column)
                        && (values.get(column) == null || same(values.get(column), key.get(column))));
        if (updated != null && stamp != null) {
            written.put(updated, stamp);
        }
        return written;
    }

    /** What an update writes to the stamp's column, if there is one. */
    @Nullable
    Fragment updateStamp() {
        if (updated == null) {
            return null;
        }
        Fragment stamp = stamp(updated, clock == null ? null : clock.instant());
        return moved(updated, stamp).orElse(stamp);
    }

    /** What an upsert writes to a row that exists, given what an update would. */
    Map<Column, Fragment> forConflict(Map<Column, Fragment> written) {
        Map<Column, Fragment> values = new LinkedHashMap<>(written);
        values.replaceAll((column, value) -> column.equals(updated) ? value : dialect.proposed(column));
        return values;
    }

    private Optional<Fragment> moved(Column column, Fragment stamp) {
        return dialect.movedStamp(column, table + "." + dialect.quote(column.name()), stamp);
    }

    /** The stamp's column, if every write changes it. */
    Column requireVersion() {
        Column column = requireUpdated("updateIfUnchanged");
        if (moved(column, dialect.now(column)).isEmpty()) {
            throw new InvalidDataAccessApiUsageException("updateIfUnchanged compares \"" + column.name()
                    + "\", which holds only a date and so misses the other writes of a day. Make it a timestamp.");
        }
        return column;
    }

    Fragment insert(Map<Column, Fragment> written, boolean ownKey) {
        return dialect.insert(table, written, ownKey);
    }

    Fragment update(Map<Column, Fragment> written, Fragment where) {
        if (written.isEmpty()) {
            throw new InvalidDataAccessApiUsageException(
                    "There is nothing to set: the values name no column to change, and table \""
                            + info.name().table() + "\" has no \"" + stampNames.updated() + "\".");
        }
        return Fragment.of("UPDATE ", table, " SET ", dialect.assignments(written), " WHERE ", where);
    }

    Fragment select(Map<Column, Object> key) {
        return Fragment.of("SELECT ", dialect.selectList(info), " FROM ", table, " WHERE ", conditions.matching(key));
    }

    Fragment delete(Map<Column, Object> key) {
        return Fragment.of("DELETE FROM ", table, " WHERE ", conditions.matching(key));
    }

    // In table order, so that maps of the same columns give the same SQL and can share a batch.
    private Map<Column, Fragment> written(Map<Column, @Nullable Object> values, Predicate<Column> leftAlone) {
        Map<Column, Fragment> written = new LinkedHashMap<>();
        for (Column column : info.columns()) {
            if (values.containsKey(column)
                    && !column.computed()
                    && !column.equals(updated)
                    && !column.equals(created)
                    && !leftAlone.test(column)) {
                written.put(column, dialect.value(column, values.get(column)));
            }
        }
        return written;
    }

    private Fragment stamp(Column column, @Nullable Instant fixed) {
        // Asked even where a clock is given, since it refuses a column that cannot hold a time.
        Fragment now = dialect.now(column);
        return fixed == null ? now : dialect.value(column, column.truncate(fixed));
    }

    private static boolean same(@Nullable Object left, @Nullable Object right) {
        return Objects.deepEquals(left, right) || String.valueOf(left).equals(String.valueOf(right));
    }
}
