package dev.observer.internal.repository;

import dev.observer.Row;
import dev.observer.internal.dialect.Column;
import dev.observer.internal.dialect.TableInfo;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.repository.StampingRepository;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.OptimisticLockingFailureException;

/** The operations on one table. Each first plans, which checks its arguments, and only then runs. */
final class JdbcStampingRepository implements StampingRepository {

    private final TableAccess access;

    JdbcStampingRepository(TableAccess access) {
        this.access = access;
    }

    @Override
    public Row insert(Object values) {
        Values given = Values.of(values);
        return access.run(TableAccess.Use.STAMP, table -> {
            Map<Column, @Nullable Object> row = table.resolve(given);
            Fragment insert = table.insert(table.forInsert(row), false);
            return connection -> table.dialect()
                    .insertReturning(
                            connection,
                            insert,
                            table.info(),
                            generated ->
                                    keyOfNewRow(table.info(), row, generated).map(table::select))
                    .orElseGet(() -> asGiven(row));
        });
    }

    private static Optional<Map<Column, Object>> keyOfNewRow(
            TableInfo table, Map<Column, @Nullable Object> row, @Nullable Object generated) {
        Map<Column, Object> key = new LinkedHashMap<>();
        for (Column column : table.key()) {
            Object value = row.get(column) != null ? row.get(column) : generated;
            if (value != null) {
                key.put(column, value);
            }
        }
        return key.isEmpty() || key.size() < table.key().size() ? Optional.empty() : Optional.of(key);
    }

    private static Row asGiven(Map<Column, @Nullable Object> row) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        row.forEach((column, value) -> values.put(column.name(), value));
        return Row.of(values);
    }

    @Override
    public int update(Object id, Object values) {
        Values given = Values.of(values);
        return access.run(
                TableAccess.Use.STAMP,
                table -> update(table, table.conditions().key(id), table.resolve(given))::update);
    }

    private static Fragment update(Statements table, Map<Column, Object> key, Map<Column, @Nullable Object> row) {
        return table.update(table.forUpdate(row, key), table.conditions().matching(key));
    }

    @Override
    public Row updateIfUnchanged(Object id, Object values) {
        Values given = Values.of(values);
        return access.run(TableAccess.Use.STAMP, table -> {
                    Column updated = table.requireVersion();
                    Map<Column, Object> key = table.conditions().key(id);
                    Map<Column, @Nullable Object> row = table.resolve(given);
                    Map<Column, Fragment> written = table.forUpdate(row, key);
                    Fragment update = table.update(
                            written,
                            Fragment.of(table.conditions().matching(key), " AND ", unchanged(table, updated, row)));
                    Map<Column, Object> newKey = new LinkedHashMap<>(key);
                    newKey.replaceAll((column, old) -> Objects.requireNonNullElse(row.get(column), old));
                    return connection ->
                            table.dialect().updateReturning(connection, update, table.info(), table.select(newKey));
                })
                .orElseThrow(
                        () -> new OptimisticLockingFailureException(
                                "The row has been changed or deleted since it was read. Read it again, and repeat the change."));
    }

    private static Fragment unchanged(Statements table, Column updated, Map<Column, @Nullable Object> row) {
        if (!row.containsKey(updated)) {
            throw new InvalidDataAccessApiUsageException("updateIfUnchanged compares \"" + updated.name()
                    + "\", but the values lack it. Pass the one that was read.");
        }
        Object expected = row.get(updated);
        return expected == null
                ? Fragment.of(table.dialect().quote(updated.name()), " IS NULL")
                : table.dialect().holds(updated, expected);
    }

    @Override
    public int updateWhere(Object values, String where, @Nullable Object... args) {
        Values given = Values.of(values);
        return access.run(TableAccess.Use.STAMP, table -> {
            Fragment condition = table.conditions().written(where, args, table.updated());
            return table.update(table.forUpdate(table.resolve(given), Map.of()), condition)::update;
        });
    }

    @Override
    public int updateAll(Collection<?> rows) {
        List<Values> given = rows.stream().map(Values::of).toList();
        return given.isEmpty()
                ? 0
                : access.run(TableAccess.Use.STAMP, table -> {
                    List<Fragment> updates =
                            given.stream().map(new UpdateBatch(table)::update).toList();
                    return connection -> Fragment.batch(connection, updates);
                });
    }

    @Override
    public void upsert(Object values) {
        Values given = Values.of(values);
        access.run(TableAccess.Use.STAMP, table -> {
            Map<Column, @Nullable Object> row = table.resolve(given);
            Map<Column, Object> key = table.conditions().keyAmong(row);
            Fragment insert = table.insert(table.forInsert(row), true);
            Map<Column, Fragment> written = table.forUpdate(row, key);
            Fragment update = written.isEmpty()
                    ? null
                    : table.update(written, table.conditions().matching(key));
            return connection -> {
                table.dialect().upsert(connection, insert, table.info(), table.forConflict(written), update);
                return true;
            };
        });
    }

    @Override
    public int touch(Object id) {
        return access.run(TableAccess.Use.STAMP, table -> {
            table.requireUpdated("touch");
            return update(table, table.conditions().key(id), Map.of())::update;
        });
    }

    @Override
    public Optional<Row> findById(Object id) {
        return access.run(TableAccess.Use.READ, table -> {
            Fragment select = table.select(table.conditions().key(id));
            return connection ->
                    table.dialect().rows(connection, select).stream().findFirst();
        });
    }

    @Override
    public int delete(Object id) {
        return access.run(
                TableAccess.Use.DELETE, table -> table.delete(table.conditions().key(id))::update);
    }
}
