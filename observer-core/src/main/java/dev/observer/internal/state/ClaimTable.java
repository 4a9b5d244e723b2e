package dev.observer.internal.state;

import dev.observer.internal.jdbc.Fragment;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.util.DigestUtils;

/**
 * The table {@code claim} of SQLite and MySQL. PostgreSQL's has LIKE patterns instead, since its functions match them.
 * Every method joins the transaction of the connection that it is given.
 */
public final class ClaimTable {

    private final StateSql statements;
    private final StoreSql sql;

    public ClaimTable(OwnSchema schema) {
        this.statements = new StateSql(schema);
        this.sql = schema.sql();
    }

    /** The encoded claims by holder. */
    public Map<String, byte[]> all(Connection connection) throws SQLException {
        return read(connection, statements.of("SELECT holder, patterns FROM @claim"));
    }

    private static Map<String, byte[]> read(Connection connection, Fragment query) throws SQLException {
        Map<String, byte[]> claims = new TreeMap<>();
        query.query(connection, row -> Map.entry(new String(row.getBytes(1), StandardCharsets.UTF_8), row.getBytes(2)))
                .forEach(claim -> claims.put(claim.getKey(), claim.getValue()));
        return claims;
    }

    /** An instance's claim is named after its content, so that instances which want the same share it. */
    public static String holder(Claim claim, Duration retention) {
        return "instance:" + DigestUtils.md5DigestAsHex(claim.encode()) + ":" + retention.toMillis();
    }

    /** Makes an instance's claim last at least this long. True if it had to be made anew. */
    public boolean renew(Connection connection, Claim claim, Duration retention, Duration lifetime)
            throws SQLException {
        String holder = holder(claim, retention);
        long expiry = System.currentTimeMillis() + lifetime.toMillis();
        // First, so that it cannot be dropped as lapsed after we have found it.
        statements
                .of("UPDATE @claim SET expires_at = ? WHERE holder = ? AND expires_at < ?", expiry, holder, expiry)
                .update(connection);
        byte[] stored = read(connection, statements.of("SELECT holder, patterns FROM @claim WHERE holder = ?", holder))
                .get(holder);
        return put(connection, stored, new Row(holder, claim.encode(), null, expiry, retention.toMillis()));
    }

    /** Gives a durable consumer exactly these claims, which never lapse. False if it had them. */
    public boolean keep(Connection connection, String consumer, List<Claim> claims) throws SQLException {
        Map<String, byte[]> stored =
                read(connection, statements.of("SELECT holder, patterns FROM @claim WHERE consumer = ?", consumer));
        Map<String, byte[]> wanted = new TreeMap<>();
        claims.stream()
                .map(Claim::encode)
                .forEach(patterns -> wanted.put(consumer + ":" + DigestUtils.md5DigestAsHex(patterns), patterns));
        boolean changed = false;
        // The new ones first: MySQL's relay follows these rows one by one.
        for (Map.Entry<String, byte[]> claim : wanted.entrySet()) {
            changed |= put(
                    connection,
                    stored.remove(claim.getKey()),
                    new Row(claim.getKey(), claim.getValue(), consumer, null, 0));
        }
        for (String holder : stored.keySet()) {
            drop(connection, holder);
        }
        return changed || !stored.isEmpty();
    }

    /** False if none had lapsed. */
    public boolean dropLapsed(Connection connection) throws SQLException {
        return statements
                        .of("DELETE FROM @claim WHERE expires_at < ?", System.currentTimeMillis())
                        .update(connection)
                > 0;
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Row(
            String holder,
            byte[] patterns,
            @Nullable String consumer,
            @Nullable Long expiry,
            long retention) {}

    /** What is stored under a holder differs from its row only if it is damaged. */
    private boolean put(Connection connection, byte @Nullable [] stored, Row row) throws SQLException {
        if (Arrays.equals(stored, row.patterns())) {
            return false;
        }
        if (stored != null) {
            drop(connection, row.holder());
        }
        Fragment insert = statements.of(
                "INSERT INTO @claim (holder, patterns, consumer, expires_at, retention) VALUES (?, ?, ?, ?, ?)",
                row.holder(),
                row.patterns(),
                row.consumer(),
                row.expiry(),
                row.retention());
        sql.orIgnore(insert, "holder").update(connection);
        return true;
    }

    void drop(Connection connection, String holder) throws SQLException {
        statements.of("DELETE FROM @claim WHERE holder = ?", holder).update(connection);
    }
}
