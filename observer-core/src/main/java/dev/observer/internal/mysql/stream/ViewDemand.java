package dev.observer.internal.mysql.stream;

import dev.observer.internal.mysql.cascade.ChildTables;
import dev.observer.internal.mysql.cascade.HeldViews;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.log.OwnTables;
import java.sql.SQLException;

/** The relay tells the instances that stand by whether to hold views, by a named lock that they see as they stand for election. */
final class ViewDemand {

    private final OwnTables own;
    private final MysqlConnection relay;
    private final HeldViews views;
    private boolean announced;

    ViewDemand(OwnTables own, MysqlConnection relay, HeldViews views) {
        this.own = own;
        this.relay = relay;
        this.views = views;
    }

    static String lock(OwnTables own) {
        return own.relayLock() + "+views";
    }

    /** Between events. */
    void meet(ChildTables children) throws SQLException {
        boolean needed = children.needsViews();
        if (needed != announced) {
            relay.call(connection -> own.sql(needed ? "SELECT get_lock(?, 1)" : "SELECT release_lock(?)", lock(own))
                    .query(connection, row -> true));
            announced = needed;
        }
        if (needed) {
            children.renewViews();
            children.prune();
        } else {
            views.close();
        }
    }
}
