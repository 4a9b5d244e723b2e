package dev.observer.internal.mysql.log;

import dev.observer.internal.entry.Fields;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.DigestUtils;

/** What all instances and durable consumers together want captured. Each claim is the selection of one party. */
public record Claims(Map<String, Selection> byName, Naming naming) {

    private static final String ORIGIN = "A claim";

    public static Claims load(Connection connection, OwnTables tables) throws SQLException {
        return new Claims(
                tables
                        .sql("SELECT name, body FROM @.claim")
                        .query(
                                connection,
                                row -> Map.entry(
                                        new String(row.getBytes(1), StandardCharsets.UTF_8), decode(row.getBytes(2))))
                        .stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)),
                tables.naming());
    }

    /** {@code body} is null for a claim that has ended. */
    public Claims with(String name, byte @Nullable [] body) {
        Map<String, Selection> next = new HashMap<>(byName);
        next.compute(name, (key, former) -> body == null ? null : decode(body));
        return new Claims(next, naming);
    }

    public boolean observes(TableName table) {
        return byName.values().stream().anyMatch(claim -> claim.observes(table, naming));
    }

    public boolean wantsValuesOf(TableName table) {
        return byName.values().stream()
                .anyMatch(claim -> claim.observes(table, naming) && !claim.isKeysOnly(table, naming));
    }

    public boolean wantsSchema(String schema) {
        return byName.values().stream().anyMatch(claim -> wantsSchema(claim, schema, naming));
    }

    public static boolean wantsSchema(Selection selection, String schema, Naming naming) {
        return Stream.concat(
                        selection.wanted().stream().flatMap(filter -> filter.included().stream()),
                        selection.hidden().stream().map(ColumnPattern::table))
                .anyMatch(pattern ->
                        !pattern.table().text().startsWith(naming.system().prefix() + "$")
                                && pattern.matchesSchema(schema, naming));
    }

    /** What anyone excludes is kept out of the log. */
    public List<ColumnPattern> exclusions() {
        return byName.values().stream()
                .flatMap(claim -> claim.hidden().stream())
                .distinct()
                .toList();
    }

    /** The bodies of a selection's claims, by a name that derives from each, so that instances which want the same share it. */
    static Map<String, byte[]> encode(Selection selection) {
        Map<String, byte[]> bodies = new TreeMap<>();
        for (TableFilter filter : selection.wanted()) {
            byte[] body = Fields.encode(List.of(
                    texts(filter.included().stream()),
                    texts(Stream.concat(filter.excluded().stream(), selection.excluded().stream())),
                    texts(selection.keysOnly().stream()),
                    texts(selection.hidden().stream())));
            bodies.put(DigestUtils.md5DigestAsHex(body), body);
        }
        return bodies;
    }

    private static List<String> texts(Stream<?> patterns) {
        return patterns.map(Object::toString).sorted().toList();
    }

    private static Selection decode(byte[] body) {
        Fields fields = Fields.decode(body);
        IntFunction<List<TablePattern>> patterns = index -> fields.list(index, String.class).stream()
                .map(text -> TablePattern.parse(ORIGIN, text))
                .toList();
        return new Selection(
                List.of(new TableFilter(patterns.apply(0), List.of())),
                patterns.apply(1),
                patterns.apply(2),
                fields.list(3, String.class).stream()
                        .map(text -> ColumnPattern.parse(ORIGIN, text))
                        .toList());
    }
}
