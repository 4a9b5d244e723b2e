package dev.observer.internal.state;

import java.sql.SQLException;
import java.util.List;

/** The order of one table's keys. Only its database knows it, since types and collations decide. */
public interface KeyOrder {

    /** The most keys that {@link #sort} takes at once. */
    int MOST_KEYS = 500;

    /** Names the key's columns, types and collations. Keys that were ordered under another signature say nothing here. */
    String signature();

    /** The indexes of the keys, from the first key to the last. Equal keys stay in the given order. */
    List<Integer> sort(List<List<Object>> keys) throws SQLException;
}
