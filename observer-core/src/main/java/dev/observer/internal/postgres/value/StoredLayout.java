package dev.observer.internal.postgres.value;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.Assert;

/** A table's logged columns at one time, as the table {@code layout} and drifted log entries hold them. */
public record StoredLayout(TableName table, List<Column> columns, List<String> keyNumbers) {

    /** The type of a virtual generated column, which has no value in a trigger. */
    private static final String VIRTUAL = "virtual";

    /** {@code number} is the column's {@code attnum}. */
    public record Column(String number, String name, String type) {}

    public static StoredLayout parse(String shape, List<String> keyNumbers) {
        List<String> parts = RowTextParser.strings(shape);
        Assert.isTrue(parts.size() % 3 == 2, "not a shape");
        List<Column> columns = IntStream.iterate(2, i -> i < parts.size(), i -> i + 3)
                .mapToObj(i -> new Column(parts.get(i), parts.get(i + 1), parts.get(i + 2)))
                .toList();
        return new StoredLayout(new TableName(parts.get(0), parts.get(1)), columns, keyNumbers);
    }

    /** What {@link #parse} reads. */
    public String shape() {
        return arrayOf(Stream.concat(
                        Stream.of(table.schema(), table.table()),
                        columns.stream().flatMap(column -> Stream.of(column.number(), column.name(), column.type())))
                .toList());
    }

    public static String arrayOf(List<String> texts) {
        return texts.stream()
                .map(text -> '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                .collect(Collectors.joining(",", "{", "}"));
    }

    public List<String> names() {
        return columns.stream().map(Column::name).toList();
    }

    /** The log leaves out what any claim excludes; but an entry may be older than this instance's claim. */
    public List<String> visibleNames(Selection selection, Naming naming) {
        return columns.stream()
                .filter(column -> !column.type().equals(VIRTUAL))
                .map(Column::name)
                .filter(name -> selection.hidden().stream().noneMatch(hidden -> hidden.matches(table, name, naming)))
                .toList();
    }

    /** The new names of the columns that a later layout of this table calls otherwise, by their names here. */
    public Map<String, String> renamedIn(StoredLayout later) {
        Map<String, String> laterNames = later.columns.stream().collect(Collectors.toMap(Column::number, Column::name));
        return columns.stream()
                .filter(column ->
                        !laterNames.getOrDefault(column.number(), column.name()).equals(column.name()))
                .collect(Collectors.toMap(Column::name, column -> laterNames.getOrDefault(column.number(), "")));
    }

    /** Whether a later layout of this table has the same key, changes no column's type, and gives no column's name to another. */
    public boolean keepsValuesIn(StoredLayout later) {
        Map<String, String> types = columns.stream().collect(Collectors.toMap(Column::number, Column::type));
        Map<String, String> numbers = columns.stream().collect(Collectors.toMap(Column::name, Column::number));
        return keyNumbers.equals(later.keyNumbers)
                && later.columns.stream()
                        .allMatch(column -> types.getOrDefault(column.number(), column.type())
                                        .equals(column.type())
                                && numbers.getOrDefault(column.name(), column.number())
                                        .equals(column.number()));
    }

    /** Empty unless all of the key is logged. */
    List<String> key() {
        List<String> key = keyNumbers.stream()
                .flatMap(number ->
                        columns.stream().filter(column -> column.number().equals(number)))
                .map(Column::name)
                .toList();
        return key.size() == keyNumbers.size() ? key : List.of();
    }
}
