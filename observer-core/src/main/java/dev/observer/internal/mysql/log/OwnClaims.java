package dev.observer.internal.mysql.log;

import dev.observer.internal.config.Settings;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.Claim;
import dev.observer.internal.state.ClaimTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;

/** This instance's claims. They outlast it by the log's retention, so that a client can catch up across a restart. */
public final class OwnClaims {

    private static final Duration GRACE = Duration.ofMinutes(2);

    private final ClaimTable table;
    private final Supplier<Selection> selection;
    private final Duration retention;
    private Set<String> held = Set.of();
    private boolean lapsed;

    public OwnClaims(OwnTables tables, Supplier<Selection> selection, Settings settings) {
        this.table = new ClaimTable(tables);
        this.selection = selection;
        this.retention = settings.log().retention();
    }

    /** Makes those of the present selection, or extends them. All that is committed afterwards is captured by them. */
    public synchronized boolean renew(Connection connection) throws SQLException {
        Set<String> renewed = new HashSet<>();
        for (Claim claim : Claim.of(selection.get())) {
            String holder = ClaimTable.holder(claim, retention);
            lapsed |= table.renew(connection, claim, retention, retention.plus(GRACE)) && held.contains(holder);
            renewed.add(holder);
        }
        held = renewed;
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
