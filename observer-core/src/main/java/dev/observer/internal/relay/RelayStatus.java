package dev.observer.internal.relay;

import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How capture from the server's own log stands, for health, meters and the endpoint.
 *
 * @param state {@code on}, or a word for a switch that is under way
 * @param leading whether this instance is the relay
 * @param slot the name under which the server keeps its log for the relay
 * @param heldBytes how much of its log the server keeps for that
 */
public record RelayStatus(String state, boolean leading, String slot, long heldBytes) {

    /** A {@code Capture} that may be relaying. */
    public interface Source {

        /** As last seen, without asking the database. Null while only triggers are in use. */
        @Nullable
        RelayStatus relayStatus();

        /** Why each table that is captured by a trigger even so has it. */
        Map<TableName, String> keptTriggers() throws SQLException;
    }
}
