package dev.observer.internal.hibernate;

import dev.observer.internal.binding.RowValues;

/** A row, with the position that each of a mapping's columns has in it, or -1. */
@SuppressWarnings("ArrayRecordComponent")
record MappedRow(RowValues values, int[] positions) {

    int position(MappedColumn column) {
        return positions[column.ordinal()];
    }

    boolean has(MappedColumn column) {
        return position(column) >= 0;
    }

    boolean hasValue(MappedColumn column) {
        return has(column) && values.valueArray()[position(column)] != null;
    }
}
