package dev.observer.internal.postgres.logical;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;

/** How logical capture stands in the database, as {@code steer_relay} returns it. */
record SlotStatus(
        String state,
        long token,
        long stored,
        boolean wanted,
        boolean hasPublications,
        boolean lost,
        String slot,
        Slot slotState,
        long confirmed,
        long held) {

    /** What there is under the slot's name. */
    enum Slot {
        NONE,
        MAKING,
        OUTDATED,
        FREE,
        TAKEN
    }

    static SlotStatus read(ResultSet row) throws SQLException {
        return new SlotStatus(
                row.getString("state"),
                row.getLong("token"),
                row.getLong("stored"),
                row.getBoolean("wanted"),
                row.getBoolean("has_publications"),
                row.getBoolean("is_lost"),
                row.getString("slot"),
                Slot.valueOf(row.getString("slot_state").toUpperCase(Locale.ROOT)),
                row.getLong("confirmed"),
                row.getLong("held"));
    }

    /** Whether commits get their positions from the relay. */
    boolean isRelayed() {
        return state.equals("on") || state.equals("ending");
    }

    boolean isStarting() {
        return state.equals("starting") && hasPublications;
    }

    boolean isOff() {
        return state.equals("off");
    }
}
