package dev.observer.internal.relay;

import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.schema.TableName;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How capture from the server's own log stands, for health, meters and the endpoint.
 *
 * @param state {@code on}, or a word for a switch that is under way
 * @param leading whether this instance is the relay
 * @param problem what keeps this instance from relaying
 * @param slot null where the server keeps its log with no regard to the relay
 */
public record RelayStatus(
        String state,
        boolean leading,
        @Nullable String problem,
        @Nullable Slot slot) {

    /**
     * What the server keeps for the relay.
     *
     * @param heldBytes how much of its log that is
     * @param keptTriggers asks the database which tables bypass the slot by way of a trigger, and why
     */
    public record Slot(String name, long heldBytes, SqlCall<Map<TableName, String>> keptTriggers) {}
}
