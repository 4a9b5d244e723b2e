package dev.observer.internal.mysql.log;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.Claim;
import dev.observer.internal.state.ClaimTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What all instances and durable consumers together want captured. */
public record Claims(Map<String, Claim> byHolder, Naming naming) {

    public static Claims load(Connection connection, OwnTables tables) throws SQLException {
        Map<String, Claim> claims = new HashMap<>();
        new ClaimTable(tables)
                .all(connection)
                .forEach((holder, patterns) -> claims.put(holder, Claim.decode(patterns)));
        return new Claims(claims, tables.naming());
    }

    /** {@code patterns} is null for a claim that has ended. */
    public Claims with(String holder, byte @Nullable [] patterns) {
        Map<String, Claim> next = new HashMap<>(byHolder);
        next.compute(holder, (key, former) -> patterns == null ? null : Claim.decode(patterns));
        return new Claims(next, naming);
    }

    public boolean observes(TableName table) {
        return byHolder.values().stream().anyMatch(claim -> claim.observes(table, naming));
    }

    public boolean wantsValuesOf(TableName table) {
        return byHolder.values().stream().anyMatch(claim -> claim.wantsValuesOf(table, naming));
    }

    public boolean wantsSchema(String schema) {
        return byHolder.values().stream().anyMatch(claim -> wantsSchema(claim, schema, naming));
    }

    public static boolean wantsSchema(Selection selection, String schema, Naming naming) {
        return Claim.of(selection).stream().anyMatch(claim -> wantsSchema(claim, schema, naming));
    }

    private static boolean wantsSchema(Claim claim, String schema, Naming naming) {
        return Stream.concat(claim.included().stream(), claim.hidden().stream().map(ColumnPattern::table))
                .anyMatch(pattern -> !naming.system()
                                .holdsMessages(
                                        new TableName(schema, pattern.table().text()))
                        && pattern.matchesSchema(schema, naming));
    }

    /** What anyone excludes is kept out of the log. */
    public List<ColumnPattern> exclusions() {
        return byHolder.values().stream()
                .flatMap(claim -> claim.unlogged().stream())
                .distinct()
                .toList();
    }

    /** Those, and the entries that only a replica has. */
    public List<ColumnPattern> followed() {
        return byHolder.values().stream()
                .flatMap(claim -> claim.hidden().stream())
                .distinct()
                .toList();
    }
}
