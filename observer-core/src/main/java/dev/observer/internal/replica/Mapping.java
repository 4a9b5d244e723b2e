package dev.observer.internal.replica;

import static java.util.stream.Collectors.toSet;

import dev.observer.internal.binding.BytesWithText;
import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.dialect.MisreadValueException;
import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.entry.RowKey;
import dev.observer.internal.replica.connection.Source;
import dev.observer.internal.schema.BoundedArray;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.RowFactory;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pairs a source table's columns with a target table's, by name, and converts its rows. */
final class Mapping {
    private final Layout layout;
    private final TargetTable table;
    private final ReplicaDialect dialect;
    private final Source source;
    private final List<Pair> written = new ArrayList<>();
    private final List<Pair> key = new ArrayList<>();
    private final TargetTable.@Nullable Field scope;
    private final List<@Nullable Object> scopeValue;

    /** A target's column, and the position of its value in a source row. */
    private record Pair(TargetTable.Field field, int index) {}

    /** It pauses the replica where the tables do not fit. */
    Mapping(ReplicaSpec spec, Layout layout, TargetTable table, ReplicaDialect dialect, Source source) {
        this.source = source;
        this.layout = layout;
        this.table = table;
        this.dialect = dialect;
        this.scope = spec.sourceColumn().isEmpty()
                ? null
                : field(spec.sourceColumn(), List.of())
                        .orElseThrow(() -> RestartOrPause.pause(
                                "table " + table.name() + " of the target lacks the column \"" + spec.sourceColumn()
                                        + "\", which " + spec.property("source-column") + " names. Add it."));
        this.scopeValue = scope == null ? List.of() : List.of(convert(scope, spec.sourceId(), RowFactory.PLAIN));
        List<String> missing = new ArrayList<>();
        for (int i = 0; i < layout.columns().size(); i++) {
            TargetTable.Field field =
                    field(layout.columns().get(i), layout.columns()).orElse(null);
            if (field == null) {
                missing.add(layout.columns().get(i));
            } else {
                pair(new Pair(field, i), spec);
            }
        }
        if (!missing.isEmpty()) {
            throw RestartOrPause.pause("table " + table.name() + " of the target lacks the columns " + missing
                    + ". Migrate the target, or list them in " + spec.property("exclude-columns") + ".");
        }
        if (written.isEmpty()) {
            throw RestartOrPause.pause("table " + layout.table() + " has no column left to copy. List it in "
                    + spec.property("exclude-tables") + ".");
        }
        if (key.isEmpty()) {
            table.uniqueKeys().stream()
                    .map(this::pairsOf)
                    .filter(pairs -> !pairs.isEmpty())
                    .findFirst()
                    .ifPresent(key::addAll);
        } else {
            requireUniqueKey();
        }
    }

    /** None unless every row has a value of the source's in all these columns. */
    private List<Pair> pairsOf(Set<String> columns) {
        List<Pair> pairs = written.stream()
                .filter(pair ->
                        columns.contains(pair.field().name()) && !pair.field().nullable())
                .toList();
        int others = scope != null && columns.contains(scope.name()) ? 1 : 0;
        return pairs.size() + others == columns.size() ? pairs : List.of();
    }

    private void requireUniqueKey() {
        Set<String> identifying = Stream.concat(keyFields().stream(), Stream.ofNullable(scope))
                .map(TargetTable.Field::name)
                .collect(toSet());
        if (table.uniqueKeys().stream().noneMatch(identifying::containsAll)) {
            throw RestartOrPause.pause("table " + table.name() + " of the target has no primary or unique key on "
                    + new TreeSet<>(identifying) + ". Add one.");
        }
    }

    private void pair(Pair pair, ReplicaSpec spec) {
        if (pair.field().equals(scope)) {
            throw RestartOrPause.pause(spec.property("source-column") + " names a column that table " + layout.table()
                    + " of the source has too. Choose another, or list it in " + spec.property("exclude-columns")
                    + ".");
        }
        if (pair.field().filled() != TargetTable.Filled.BY_DATABASE) {
            written.add(pair);
        }
        if (layout.key().contains(pair.index())) {
            key.add(pair);
        }
    }

    /** In another case only if that is not the name of one of the others. */
    private Optional<TargetTable.Field> field(String name, List<String> others) {
        return table.fields().stream()
                .filter(field -> field.name().equals(name))
                .findFirst()
                .or(() -> table.fields().stream()
                        .filter(field -> field.name().equalsIgnoreCase(name)
                                && others.stream()
                                                .filter(name::equalsIgnoreCase)
                                                .count()
                                        <= 1)
                        .findFirst());
    }

    Layout layout() {
        return layout;
    }

    TargetTable table() {
        return table;
    }

    /** The columns of {@link #values}. */
    List<TargetTable.Field> fields() {
        return written.stream().map(Pair::field).toList();
    }

    /** The position in a source row of a column that is written, or -1. */
    int indexOf(String column) {
        return written.stream()
                .filter(pair -> pair.field().name().equals(column))
                .mapToInt(Pair::index)
                .findFirst()
                .orElse(-1);
    }

    /** Whether the target has a place for a column of the source that the layout lacks. */
    boolean couldWrite(String column) {
        return field(column, layout.columns())
                .filter(field -> field.filled() != TargetTable.Filled.BY_DATABASE && !field.equals(scope))
                .isPresent();
    }

    /** Whether only all its columns tell a row, so that there may be duplicates. */
    boolean isKeyless() {
        return key.isEmpty();
    }

    List<TargetTable.Field> keyFields() {
        return key.stream().map(Pair::field).toList();
    }

    TargetTable.@Nullable Field scope() {
        return scope;
    }

    /** One value, or none. */
    List<@Nullable Object> scopeValue() {
        return scopeValue;
    }

    List<@Nullable Object> values(@Nullable Object[] row) throws SQLException {
        return convert(written, row);
    }

    RowKey key(@Nullable Object[] row) throws SQLException {
        List<@Nullable Object> values = convert(key, row);
        if (values.contains(null)) {
            throw CannotApplyException.ofValue(
                    "a row of table " + layout.table() + " has NULL in its key column \""
                            + key.get(values.indexOf(null)).field().name() + "\". Give it a key, or delete it.",
                    layout.table());
        }
        return new RowKey(values);
    }

    private List<@Nullable Object> convert(List<Pair> pairs, @Nullable Object[] row) throws SQLException {
        List<@Nullable Object> values = new ArrayList<>(pairs.size());
        for (Pair pair : pairs) {
            Object value = row[pair.index()];
            values.add(value == null ? null : convert(pair.field(), value));
        }
        return values;
    }

    private Object convert(TargetTable.Field field, Object value) throws SQLException {
        if (value instanceof BytesWithText both) {
            return convert(field, dialect.takesBytes(field) ? both.bytes() : both.text(), source.rows());
        }
        Object portable =
                value instanceof byte[] bytes && dialect.takesJson(field) ? source.json(bytes) : inCommonType(value);
        return convert(field, portable, source.rows());
    }

    private Object convert(TargetTable.Field field, Object value, RowFactory rows) {
        try {
            return dialect.convert(field, value, rows);
        } catch (MisreadValueException misread) {
            throw CannotApplyException.ofValue(
                    "column \"" + field.name() + "\" of table " + table.name() + " of the target "
                            + misread.getMessage(),
                    layout.table());
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException cannotApply) {
            throw CannotApplyException.ofValue(
                    "a value of table " + layout.table() + " does not fit the target's column \"" + field.name()
                            + "\". Correct the value, or the column's type.",
                    layout.table());
        }
    }

    /** MySQL's unsigned BIGINT and TIME, and an array's bounds, as types that every target takes. */
    private static Object inCommonType(Object value) {
        if (value instanceof Duration time) {
            Duration size = time.abs();
            return (time.isNegative() ? "-" : "")
                    + (size.toHours() < 10 ? "0" : "")
                    + size.toHours()
                    + DateTimeFormatter.ISO_LOCAL_TIME
                            .format(LocalTime.MIDNIGHT.plus(size))
                            .substring(2);
        }
        return value instanceof BigInteger whole ? new BigDecimal(whole) : BoundedArray.orText(value);
    }
}
