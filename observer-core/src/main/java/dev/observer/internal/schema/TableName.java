package dev.observer.internal.schema;

/** A table, spelled as the database's catalog spells it. */
public record TableName(String schema, String table) {

    @Override
    public String toString() {
        return schema + "." + table;
    }
}
