package dev.observer.internal.actuator;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.engine.Engine;
import dev.observer.internal.relay.RelayStatus;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessResourceFailureException;

/** Capture from the server's own log, as Actuator shows it. */
final class Relays {

    private Relays() {}

    /** Null while the engine captures by triggers alone, or not at all. */
    static @Nullable RelayStatus status(Engine engine) {
        RelayStatus.Source source = source(engine);
        return source == null ? null : source.relayStatus();
    }

    static Map<String, Object> describe(RelayStatus relay) {
        return Map.of(
                "state",
                relay.state(),
                "leading",
                relay.leading(),
                "slot",
                relay.slot(),
                "heldBytes",
                relay.heldBytes());
    }

    /** The same, and why each of these tables that still has its trigger has it. */
    static Map<String, Object> describe(Engine engine, RelayStatus relay, Set<String> tables) {
        Map<String, String> triggers = new TreeMap<>();
        try {
            requireNonNull(source(engine))
                    .keptTriggers()
                    .forEach((table, reason) -> triggers.put(table.toString(), reason));
        } catch (SQLException failure) {
            throw new DataAccessResourceFailureException("Could not read which tables keep their triggers.", failure);
        }
        triggers.keySet().retainAll(tables);
        Map<String, Object> shown = new TreeMap<>(describe(relay));
        shown.put("triggers", triggers);
        return shown;
    }

    private static RelayStatus.@Nullable Source source(Engine engine) {
        return engine.status().capturing() && engine.requireCapture("Actuator") instanceof RelayStatus.Source source
                ? source
                : null;
    }
}
