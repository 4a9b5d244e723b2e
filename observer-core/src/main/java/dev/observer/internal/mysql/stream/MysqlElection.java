package dev.observer.internal.mysql.stream;

import dev.observer.internal.log.JustStored;
import dev.observer.internal.mysql.binlog.Collations;
import dev.observer.internal.mysql.cascade.HeldViews;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.driver.MysqlConnector;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.mysql.log.Checkpoint;
import dev.observer.internal.mysql.log.Claims;
import dev.observer.internal.mysql.log.MysqlInstaller;
import dev.observer.internal.mysql.log.OwnClaims;
import dev.observer.internal.mysql.log.OwnTables;
import dev.observer.internal.mysql.log.Restores;
import dev.observer.internal.relay.Election;
import dev.observer.internal.relay.Term;
import dev.observer.internal.server.Connections;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The relay is whoever has a named lock of the server's. That costs no write while all is idle, and it ends with the connection:
 * at once if the process dies, and after a few seconds if it hangs.
 */
public final class MysqlElection implements Election<Checkpoint, MarkedEntry> {

    /** For so long views are kept although no relay asks for them. */
    private static final Duration BETWEEN_RELAYS = Duration.ofSeconds(10);

    private final OwnTables own;
    private final Connections<MysqlConnection> connections;
    private final BinlogSource source;
    private final OwnClaims claims;
    private final JustStored<byte[]> justStored;
    private final Runnable stored;
    private final HeldViews views;
    private Deadline viewsWanted = Deadline.after(Duration.ZERO);

    private record Ballot(boolean won, boolean viewsWanted) {}

    /** {@code stored} is run whenever this instance's relay has stored something. */
    public MysqlElection(
            OwnTables own,
            Connections<MysqlConnection> connections,
            BinlogSource source,
            OwnClaims claims,
            JustStored<byte[]> justStored,
            Runnable stored) {
        this.justStored = justStored;
        this.own = own;
        this.connections = connections;
        this.source = source;
        this.claims = claims;
        this.stored = stored;
        this.views = new HeldViews(own, connections.relay());
    }

    /** Makes or upgrades Observer's database. True if it is new: the relay will start where the binary log ends now. */
    public boolean install(Connection connection) throws SQLException {
        MysqlInstaller installer = new MysqlInstaller(own);
        installer.migrate(connection);
        if (installer.isInstalled(connection)) {
            return false;
        }
        Server server = Server.of(connection);
        claims.forget();
        claims.renew(connection);
        installer.begin(connection, source.end(source.endpoint(connection), server));
        return true;
    }

    @Override
    public @Nullable Term<Checkpoint, MarkedEntry> tryToLead() throws SQLException {
        MysqlConnection relay = connections.relay();
        Ballot ballot = relay.call(connection -> own.sql(
                        "SELECT get_lock(?, 0), is_used_lock(?)", own.relayLock(), ViewDemand.lock(own))
                .query(connection, row -> new Ballot(row.getInt(1) == 1, row.getObject(2) != null))
                .get(0));
        if (!ballot.won()) {
            if (ballot.viewsWanted()) {
                viewsWanted = Deadline.after(BETWEEN_RELAYS);
            }
            if (viewsWanted.hasPassed()) {
                views.close();
            } else {
                views.renew(0);
            }
            return null;
        }
        boolean leads = false;
        try {
            Term<Checkpoint, MarkedEntry> term = lead(relay);
            leads = true;
            return term;
        } finally {
            if (!leads) {
                relay.disconnect();
            }
        }
    }

    /** For the end of start-up, after which the instance that leads may be stopped at once. */
    public void prepareToTakeOver() throws SQLException {
        if (connections
                .maintenance()
                .call(connection -> own.sql("SELECT is_used_lock(?)", ViewDemand.lock(own))
                        .query(connection, row -> row.getObject(1) != null)
                        .get(0))) {
            views.openFirst();
        }
    }

    @Override
    public void withdraw() {
        views.close();
    }

    private Term<Checkpoint, MarkedEntry> lead(MysqlConnection relay) throws SQLException {
        Server server = relay.call(connection -> {
            MysqlConnector.execute(connection, "SET SESSION wait_timeout = 6");
            install(connection);
            Server found = Server.of(connection);
            new Restores(own).check(connection, found);
            return found;
        });
        MysqlRelayStore store = new MysqlRelayStore(own, relay, justStored, stored);
        KnownTables known = new KnownTables(
                own, relay, server, store.reached().shapes(), relay.call(connection -> Claims.load(connection, own)));
        BinlogDecoder decoder = new BinlogDecoder(
                source,
                relay.call(source::endpoint),
                own,
                server,
                relay.call(connection -> Collations.of(connection, server)),
                known,
                views,
                store.reached());
        store.atClose(decoder::release);
        return new Term<>(decoder, store);
    }
}
