package dev.observer.internal.state;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.entry.Fields;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Before format 3, SQLite kept all the claims of one holder in one row. */
public final class ClaimConversion {

    private static final String CONSUMER = "consumer:";

    private ClaimConversion() {}

    /** The claims in such a row. */
    public static List<Claim> decode(byte[] bytes) {
        Fields row = Fields.decode(bytes);
        return row.nested(0).stream()
                .map(filter ->
                        new Claim(Claim.tables(filter, 0), Claim.tables(filter, 1), List.of(), Claim.columns(row, 1)))
                .toList();
    }

    /** Such rows have no retention, which all others do. */
    public static void run(Connection connection, OwnSchema schema) throws SQLException {
        ClaimTable table = new ClaimTable(schema);
        Map<String, byte[]> rows = table.all(connection);
        for (Map.Entry<String, Long> old : new StateSql(schema)
                .of("SELECT holder, expires_at FROM @claim WHERE retention IS NULL")
                .query(connection, row -> Map.entry(row.getString(1), row.getLong(2)))) {
            String holder = old.getKey();
            List<Claim> claims;
            try {
                claims = decode(requireNonNull(rows.get(holder)));
            } catch (RuntimeException damaged) {
                // Nobody could read it before either. Its holder makes it anew.
                claims = List.of();
            }
            if (holder.startsWith(CONSUMER)) {
                table.keep(connection, holder.substring(CONSUMER.length()), claims);
            } else {
                for (Claim claim : claims) {
                    table.renew(
                            connection,
                            claim,
                            Duration.ZERO,
                            Duration.ofMillis(old.getValue() - System.currentTimeMillis()));
                }
            }
            table.drop(connection, holder);
        }
    }
}
