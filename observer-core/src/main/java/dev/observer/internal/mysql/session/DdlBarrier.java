package dev.observer.internal.mysql.session;

import dev.observer.internal.mysql.log.Markers;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Keeps the application's DDL apart from its cascades, since no read view shows a table on both sides of an ALTER. The relay
 * must have derived the earlier cascades before the statement, and have opened a new view after it.
 */
public final class DdlBarrier {
    private static final Log LOG = LogFactory.getLog(DdlBarrier.class);

    private static final Duration LONGEST = Duration.ofSeconds(3);

    private final Markers markers;
    private final BooleanSupplier derivesCascades;

    /** The marker of a wait that ran out. A migration does not wait again for a relay that has yet to reach it. */
    private volatile long overdue;

    public DdlBarrier(Markers markers, BooleanSupplier derivesCascades) {
        this.markers = markers;
        this.derivesCascades = derivesCascades;
    }

    static boolean isNeededBy(SqlStatement statement) {
        return switch (statement.verb()) {
            case "alter", "rename", "optimize", "truncate" -> true;
            case "create", "drop" -> statement.mentions("index") && !statement.mentions("table");
            default -> false;
        };
    }

    /** It never fails the statement, since listeners get a gap for any cascade that lacks a view. */
    void awaitRelay() {
        try {
            if (derivesCascades.getAsBoolean()
                    && (overdue == 0 || markers.await(overdue, Deadline.after(Duration.ZERO)))) {
                long marker = markers.commit();
                overdue = markers.await(marker, Deadline.after(LONGEST)) ? 0 : marker;
            }
        } catch (SQLException failure) {
            LOG.debug("Could not wait for the relay.", failure);
        }
    }
}
