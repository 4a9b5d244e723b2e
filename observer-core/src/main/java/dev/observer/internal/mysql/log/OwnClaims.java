package dev.observer.internal.mysql.log;

import dev.observer.internal.config.Settings;
import dev.observer.internal.selection.Selection;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** This instance's claims. They outlast it by the log's retention, so that a client can catch up across a restart. */
public final class OwnClaims {

    private static final Duration GRACE = Duration.ofMinutes(2);

    private final OwnTables tables;
    private final Supplier<Selection> selection;
    private final Duration lifetime;
    private Set<String> held = Set.of();
    private boolean lapsed;

    public OwnClaims(OwnTables tables, Supplier<Selection> selection, Settings settings) {
        this.tables = tables;
        this.selection = selection;
        this.lifetime = settings.log().retention().plus(GRACE);
    }

    /** Makes those of the present selection, or extends them. All that is committed afterwards is captured by them. */
    public synchronized boolean renew(Connection connection) throws SQLException {
        Map<String, byte[]> wanted = Claims.encode(selection.get());
        long expires = System.currentTimeMillis() + lifetime.toMillis();
        List<String> stored = tables.sql("SELECT name FROM @.claim WHERE consumer IS NULL")
                .query(connection, row -> new String(row.getBytes(1), StandardCharsets.UTF_8));
        for (Map.Entry<String, byte[]> claim : wanted.entrySet()) {
            lapsed |= held.contains(claim.getKey()) && !stored.contains(claim.getKey());
            tables.sql(
                            "INSERT INTO @.claim VALUES (?, ?, NULL, ?) ON DUPLICATE KEY UPDATE expires = greatest(expires, ?)",
                            claim.getKey(),
                            claim.getValue(),
                            expires,
                            expires)
                    .update(connection);
        }
        held = wanted.keySet();
        return true;
    }

    /** Observer's database is new, which readers notice by themselves. */
    public synchronized void forget() {
        held = Set.of();
    }

    /** Whether one was gone when it was to be renewed, since this was last asked. */
    synchronized boolean takeLapse() {
        boolean found = lapsed;
        lapsed = false;
        return found;
    }
}
