package dev.observer.internal.postgres.install;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.state.OwnSchema;

/** Observer's schema, which is named after the prefix. */
public record PostgresSchema(String prefix) implements OwnSchema {

    @Override
    public String table(String name) {
        return SqlText.quote(prefix, name);
    }

    @Override
    public String table(MessageTable table) {
        return SqlText.quote(prefix, table.name(prefix));
    }

    @Override
    public Fragment longestRetention() {
        return Fragment.of(
                "SELECT (date_part('epoch', ", SqlText.quote(prefix), ".longest_retention()) * 1000)::bigint");
    }
}
