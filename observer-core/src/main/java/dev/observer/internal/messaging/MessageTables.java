package dev.observer.internal.messaging;

import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.state.InboxTable;
import dev.observer.internal.state.Storage;
import dev.observer.internal.state.StoreSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One database's tables of messages. */
public interface MessageTables {
    /** Observes the tables from now on, which installs what they need. */
    void use(TableFilter tables);

    /** The table's name as SQL, for a statement on this connection of the application's. */
    String name(Connection connection, MessageTable table) throws SQLException;

    StoreSql sql();

    InboxTable inbox() throws SQLException;

    /** Empty while it does not exist. */
    Optional<Storage> log() throws SQLException;

    static TableFilter filter(String prefix, MessageTable... tables) {
        // PostgreSQL has them in our schema, and the others in the default one.
        return new TableFilter(
                Arrays.stream(tables)
                        .map(table -> new NamePattern(table.name(prefix), true))
                        .flatMap(name -> Stream.of(
                                new TablePattern("Observer", null, name),
                                new TablePattern("Observer", new NamePattern(prefix, true), name)))
                        .toList(),
                List.of(),
                true);
    }
}
