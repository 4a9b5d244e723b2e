package dev.observer.internal.mysql.binlog;

import dev.observer.internal.mysql.value.Bytes;
import dev.observer.internal.mysql.value.CharacterSet;
import dev.observer.internal.mysql.value.LoggedType;
import dev.observer.internal.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.Assert;

/**
 * A table as it was when the rows that follow were written.
 *
 * @param columns with those that the server has added for its own use; empty if the log leaves the names out
 * @param key the primary key, or the unique key that InnoDB takes for one
 */
public record TableMap(List<String> columns, List<String> key, List<Function<Bytes, Object>> readers) {

    private static final int SIGNEDNESS = 1;
    private static final int DEFAULT_COLLATION = 2;
    private static final int NAMES = 4;
    private static final int SET_LABELS = 5;
    private static final int ENUM_LABELS = 6;
    private static final int KEY = 8;
    private static final int KEY_WITH_PREFIXES = 9;
    private static final int DEFAULT_LABEL_COLLATION = 10;

    /** For a unique key on a long column, and for an index on an expression. */
    private static final Pattern SERVERS_OWN = Pattern.compile("DB_ROW_HASH_\\d+|!hidden!.*");

    /** The number by which the rows refer to it. */
    public static long id(BinlogEvent event) {
        return event.bytes().unsigned(6);
    }

    public static TableName name(BinlogEvent event) {
        return name(event.bytes());
    }

    private static TableName name(Bytes in) {
        String schema = in.skip(8).utf8(in.u8());
        return new TableName(schema, in.skip(1).utf8(in.u8()));
    }

    /** It throws for a table whose rows cannot be read. */
    public static TableMap of(BinlogEvent event, Collations collations, boolean mariadb) {
        Assert.isTrue(event.whole(), "cut short");
        Bytes in = event.bytes();
        name(in);
        Bytes codes = in.skip(1).slice(in.packed());
        Bytes metadata = in.slice(in.packed());
        List<LoggedType> types = new ArrayList<>();
        while (codes.hasMore()) {
            types.add(LoggedType.read(codes.u8(), metadata));
        }
        in.bits(types.size());
        Map<Integer, Bytes> fields = new HashMap<>();
        while (in.hasMore()) {
            fields.put(in.u8(), in.slice(in.packed()));
        }
        List<String> columns = new ArrayList<>();
        for (Bytes names = field(fields, NAMES); names.hasMore(); ) {
            columns.add(names.utf8(names.packed()));
        }
        Assert.isTrue(!types.isEmpty() && (columns.isEmpty() || columns.size() == types.size()), "names are missing");
        return new TableMap(
                List.copyOf(columns),
                columns.isEmpty() ? List.of() : key(fields, columns),
                columns.isEmpty()
                        ? types.stream()
                                .map(type -> type.reader(false, null, List.of()))
                                .toList()
                        : readers(types, fields, collations, mariadb));
    }

    /** The columns that the table's definition has. */
    public List<String> declaredColumns() {
        return columns.stream().filter(SERVERS_OWN.asMatchPredicate().negate()).toList();
    }

    /** MariaDB keeps a sequence as a table with one row. */
    public boolean isSequence() {
        return columns.size() == 8 && columns.get(0).equals("next_not_cached_value");
    }

    private static List<String> key(Map<Integer, Bytes> fields, List<String> columns) {
        List<String> key = new ArrayList<>();
        boolean prefixes = fields.containsKey(KEY_WITH_PREFIXES);
        for (Bytes parts = field(fields, prefixes ? KEY_WITH_PREFIXES : KEY); parts.hasMore(); ) {
            key.add(columns.get(parts.packed()));
            if (prefixes) {
                parts.packed();
            }
        }
        return List.copyOf(key);
    }

    /** Each field has an item for each column of one kind, in the columns' order. */
    private static List<Function<Bytes, Object>> readers(
            List<LoggedType> types, Map<Integer, Bytes> fields, Collations collations, boolean mariadb) {
        Bytes signs = field(fields, SIGNEDNESS);
        Iterator<Integer> ofStrings = collations(fields, DEFAULT_COLLATION);
        Iterator<Integer> ofLabels = collations(fields, DEFAULT_LABEL_COLLATION);
        List<Function<Bytes, Object>> readers = new ArrayList<>();
        int numbers = 0;
        for (LoggedType type : types) {
            boolean unsigned = false;
            if (type.isNumeric()) {
                unsigned = (signs.rest().skip(numbers / 8).u8() & (0x80 >> (numbers % 8))) != 0;
                numbers++;
            }
            List<String> labels = type.isEnum() || type.isSet()
                    ? labels(
                            field(fields, type.isEnum() ? ENUM_LABELS : SET_LABELS),
                            Objects.requireNonNullElse(collations.get(ofLabels.next()), CharacterSet.UTF8))
                    : List.of();
            readers.add(
                    type.reader(unsigned, type.isString(mariadb) ? collations.get(ofStrings.next()) : null, labels));
        }
        return List.copyOf(readers);
    }

    /** They are given as the usual one with exceptions, or in the next field as a list. */
    private static Iterator<Integer> collations(Map<Integer, Bytes> fields, int defaultField) {
        Bytes in = fields.get(defaultField);
        if (in == null) {
            return Stream.generate(field(fields, defaultField + 1)::packed).iterator();
        }
        int defaultCollation = in.packed();
        Map<Integer, Integer> exceptions = new HashMap<>();
        while (in.hasMore()) {
            exceptions.put(in.packed(), in.packed());
        }
        return IntStream.iterate(0, index -> index + 1)
                .mapToObj(index -> exceptions.getOrDefault(index, defaultCollation))
                .iterator();
    }

    private static List<String> labels(Bytes in, CharacterSet charset) {
        List<String> labels = new ArrayList<>();
        for (int left = in.packed(); left > 0; left--) {
            labels.add(charset.read(in, in.packed()));
        }
        return labels;
    }

    private static Bytes field(Map<Integer, Bytes> fields, int type) {
        return fields.getOrDefault(type, new Bytes(new byte[0]));
    }
}
