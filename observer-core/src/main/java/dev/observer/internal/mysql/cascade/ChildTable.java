package dev.observer.internal.mysql.cascade;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.binding.BytesWithText;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.catalog.CatalogTable;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.mysql.log.ReadView;
import dev.observer.internal.mysql.value.QueriedType;
import dev.observer.internal.sql.SqlText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Asks the server about one child table: for its rows in a view, and for how it compares text. */
final class ChildTable {

    private static final int BATCH = 500;
    private static final int MOST_WEIGHTS = 20_000;

    private final MysqlConnection catalog;
    private final CatalogTable table;
    private final boolean innodb;
    private final Map<String, Column> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<List<String>, byte[]> weights = new HashMap<>();
    private final Map<String, Boolean> pads = new HashMap<>();

    /** {@code collation} is empty unless the values are text, and {@code expression} unless they are generated. */
    private record Column(QueriedType type, String collation, String expression) {}

    interface Rows {
        /** False if it wants no more. */
        boolean take(@Nullable Object[] row);
    }

    ChildTable(MysqlConnection catalog, CatalogTable table) throws SQLException {
        this.catalog = catalog;
        this.table = table;
        Fragment where = new Fragment(
                " WHERE table_schema = ? AND table_name = ?",
                List.of(table.name().schema(), table.name().table()));
        this.innodb = catalog
                .call(connection -> Fragment.of("SELECT engine FROM information_schema.tables", where)
                        .query(connection, row -> "InnoDB".equals(row.getString(1))))
                .stream()
                .allMatch(is -> is);
        for (List<String> row : catalog.call(connection -> Fragment.of(
                        "SELECT column_name, coalesce(collation_name, ''), coalesce(generation_expression, '') FROM information_schema.columns",
                        where)
                .query(connection, found -> List.of(found.getString(1), found.getString(2), found.getString(3))))) {
            QueriedType type = table.columns().get(row.get(0));
            if (type != null) {
                columns.put(row.get(0), new Column(type, type.name().endsWith("char") ? row.get(1) : "", row.get(2)));
            }
        }
    }

    /** The other engines accept a foreign key, and ignore it. */
    boolean enforcesKeys() {
        return innodb;
    }

    List<String> key() {
        return table.key();
    }

    void require(List<String> names) throws UnderivableException {
        if (table.obstacle() != null) {
            throw new UnderivableException(table.name() + " cannot be read, because " + table.obstacle());
        }
        if (names.isEmpty() || !names.stream().allMatch(columns::containsKey)) {
            throw new UnderivableException(
                    table.name() + " has been altered since, or the login may not see all of it");
        }
    }

    /** The server computes such a column anew when one that it is made of changes. */
    boolean generatesFrom(String column) {
        return columns.values().stream()
                .anyMatch(other -> SqlText.fold(other.expression()).contains(SqlText.fold(MysqlSyntax.quote(column))));
    }

    /** Whether a value of the parent's column stays the same in the child's. InnoDB copies its bytes, with any padding. */
    boolean storesLike(String column, ChildTable parent, String parentColumn) {
        QueriedType mine = column(column).type();
        Column theirs = parent.columns.get(parentColumn);
        return theirs == null
                || (mine.name().equals(theirs.type().name())
                        && (!Set.of("binary", "enum", "set").contains(mine.name())
                                || mine.definition().equals(theirs.type().definition())));
    }

    private Column column(String name) {
        return requireNonNull(columns.get(name));
    }

    /** Reads the rows in which the key has one of these values. False if there were more than the taker wanted. */
    boolean select(
            ReadView view,
            List<String> names,
            List<String> key,
            List<Values> parents,
            long most,
            int fetchSize,
            Rows rows)
            throws SQLException {
        List<QueriedType.Reader> readers =
                names.stream().map(name -> column(name).type().reader()).toList();
        String select = names.stream()
                .map(name -> column(name).type().select(MysqlSyntax.quote(name)))
                .collect(Collectors.joining(", ", "SELECT ", " FROM "));
        boolean all = true;
        for (int from = 0; all && from < parents.size(); from += BATCH) {
            Fragment query = Fragment.of(
                    select,
                    MysqlSyntax.quote(table.name()),
                    " WHERE ",
                    among(key, parents.subList(from, Math.min(parents.size(), from + BATCH))),
                    " LIMIT ",
                    most);
            all = view.readAndRelease(connection -> {
                try (PreparedStatement statement = connection.prepareStatement(query.text())) {
                    statement.setFetchSize(fetchSize);
                    query.bind(statement);
                    try (ResultSet results = statement.executeQuery()) {
                        boolean wanted = true;
                        while (wanted && results.next()) {
                            wanted = rows.take(read(results, readers));
                        }
                        return wanted;
                    }
                }
            });
        }
        return all;
    }

    /** As the log has them. */
    private static @Nullable Object[] read(ResultSet results, List<QueriedType.Reader> readers) throws SQLException {
        @Nullable Object[] row = new Object[readers.size()];
        for (int i = 0; i < row.length; i++) {
            Object value = readers.get(i).read(results, i + 1);
            row[i] = value instanceof BytesWithText both ? both.bytes() : value;
        }
        return row;
    }

    private Fragment among(List<String> key, List<Values> parents) {
        if (key.size() == 1) {
            return Fragment.of(
                    MysqlSyntax.quote(key.get(0)),
                    " IN (",
                    Fragment.join(
                            ", ",
                            parents.stream()
                                    .map(parent -> value(column(key.get(0)), parent.items()[0]))
                                    .toList()),
                    ")");
        }
        return Fragment.join(
                " OR ",
                parents.stream()
                        .map(parent -> Fragment.join(
                                " AND ",
                                IntStream.range(0, key.size())
                                        .mapToObj(i -> Fragment.of(
                                                MysqlSyntax.quote(key.get(i)),
                                                " = ",
                                                value(column(key.get(i)), parent.items()[i])))
                                        .toList()))
                        .toList());
    }

    private static Fragment value(Column column, @Nullable Object value) {
        if (value instanceof String text && !column.collation().isEmpty()) {
            // As digits, so that the connection's character set plays no part.
            return Fragment.of(
                    "CONVERT(CONVERT(unhex(",
                    Fragment.value(HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8))),
                    ") USING utf8mb4) USING ",
                    MysqlSyntax.quote(requireNonNull(column.type().charset())),
                    ") COLLATE ",
                    MysqlSyntax.quote(column.collation()));
        }
        if (value instanceof byte[] bytes) {
            return column.type().name().equals("bit")
                    ? Fragment.value(new BigDecimal(new BigInteger(1, bytes)))
                    : Fragment.of("unhex(", Fragment.value(HexFormat.of().formatHex(bytes)), ")");
        }
        return Fragment.value(plain(value));
    }

    /** A driver would move a time into its own zone, and round a float. */
    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof OffsetDateTime instant) {
            return plain(instant.toLocalDateTime());
        }
        if (value instanceof LocalDateTime || value instanceof LocalDate) {
            return value.toString().replace('T', ' ');
        }
        if (value instanceof Duration time) {
            Duration length = time.abs();
            return String.format(
                    Locale.ROOT,
                    "%s%d:%02d:%02d.%06d",
                    time.isNegative() ? "-" : "",
                    length.toHours(),
                    length.toMinutesPart(),
                    length.toSecondsPart(),
                    length.toNanosPart() / 1000);
        }
        if (value instanceof Float real) {
            return real.doubleValue();
        }
        return value instanceof BigInteger number ? new BigDecimal(number) : value;
    }

    /** Replaces each text by its weight under the column's collation. None of the values is null. */
    List<Values> collate(List<String> key, List<Values> parents) throws SQLException {
        if (parents.isEmpty()
                || key.stream().allMatch(name -> column(name).collation().isEmpty())) {
            return parents;
        }
        List<Values> collated = parents.stream()
                .map(parent -> new Values(parent.items().clone()))
                .toList();
        for (int i = 0; i < key.size(); i++) {
            Column column = column(key.get(i));
            for (int from = 0; !column.collation().isEmpty() && from < collated.size(); from += BATCH) {
                weigh(column, i, collated.subList(from, Math.min(collated.size(), from + BATCH)));
            }
        }
        return collated;
    }

    private void weigh(Column column, int position, List<Values> batch) throws SQLException {
        if (weights.size() > MOST_WEIGHTS) {
            weights.clear();
        }
        boolean padded = isPadded(column);
        List<String> texts = batch.stream()
                .map(values -> String.valueOf(values.items()[position]))
                .map(text -> padded ? StringUtils.trimTrailingCharacter(text, ' ') : text)
                .toList();
        List<String> unknown = Stream.concat(Stream.of(" "), texts.stream())
                .distinct()
                .filter(text -> !weights.containsKey(List.of(column.collation(), text)))
                .toList();
        if (!unknown.isEmpty()) {
            Fragment query = Fragment.of(
                    "SELECT ",
                    Fragment.join(
                            ", ",
                            unknown.stream()
                                    .map(text -> Fragment.of("weight_string(", value(column, text), ") w"))
                                    .toList()));
            catalog.call(connection -> query.query(connection, row -> {
                for (int i = 0; i < unknown.size(); i++) {
                    weights.put(
                            List.of(column.collation(), unknown.get(i)),
                            Objects.requireNonNullElse(row.getBytes(i + 1), new byte[0]));
                }
                return true;
            }));
        }
        byte[] space = padded ? requireNonNull(weights.get(List.of(column.collation(), " "))) : new byte[0];
        for (int i = 0; i < texts.size(); i++) {
            batch.get(i).items()[position] =
                    withoutTrailing(space, requireNonNull(weights.get(List.of(column.collation(), texts.get(i)))));
        }
    }

    /** Other characters may weigh as much as a space. */
    private static byte[] withoutTrailing(byte[] space, byte[] weight) {
        int end = weight.length;
        while (space.length > 0
                && end >= space.length
                && Arrays.equals(weight, end - space.length, end, space, 0, space.length)) {
            end -= space.length;
        }
        return Arrays.copyOf(weight, end);
    }

    /** Whether spaces at the end do not count. */
    private boolean isPadded(Column column) throws SQLException {
        Boolean known = pads.get(column.collation());
        if (known == null) {
            known = catalog.call(connection -> Fragment.of("SELECT ", value(column, "a"), " = ", value(column, "a "))
                    .query(connection, row -> row.getBoolean(1))
                    .get(0));
            pads.put(column.collation(), known);
        }
        return known;
    }
}
