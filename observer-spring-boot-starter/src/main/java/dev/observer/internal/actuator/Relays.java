package dev.observer.internal.actuator;

import dev.observer.internal.relay.RelayStatus;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.springframework.dao.DataAccessResourceFailureException;

/** Capture from the server's own log, as Actuator shows it. */
final class Relays {

    private Relays() {}

    static Map<String, Object> describe(RelayStatus relay) {
        Map<String, Object> shown = new TreeMap<>(Map.of("state", relay.state(), "leading", relay.leading()));
        RelayStatus.Slot slot = relay.slot();
        if (slot != null) {
            shown.put("slot", slot.name());
            shown.put("heldBytes", slot.heldBytes());
        }
        return shown;
    }

    /** The same, and why each of these tables that still has its trigger has it. */
    static Map<String, Object> describe(RelayStatus relay, Set<String> tables) {
        Map<String, Object> shown = describe(relay);
        RelayStatus.Slot slot = relay.slot();
        if (slot != null) {
            shown.put("triggers", keptTriggers(slot, tables));
        }
        return shown;
    }

    private static Map<String, String> keptTriggers(RelayStatus.Slot slot, Set<String> tables) {
        Map<String, String> triggers = new TreeMap<>();
        try {
            slot.keptTriggers().call().forEach((table, reason) -> triggers.put(table.toString(), reason));
        } catch (SQLException failure) {
            throw new DataAccessResourceFailureException("Could not read which tables keep their triggers.", failure);
        }
        triggers.keySet().retainAll(tables);
        return triggers;
    }
}
