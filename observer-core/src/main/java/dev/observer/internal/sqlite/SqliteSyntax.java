package dev.observer.internal.sqlite;

import dev.observer.internal.sql.Syntax;
import java.util.Set;

/** What SQLite's SQL has beyond the standard's. */
final class SqliteSyntax {

    static final Set<Syntax> SYNTAX =
            Set.of(Syntax.BRACKET_NAMES, Syntax.BACKTICK_NAMES, Syntax.TRIGGER_BODIES, Syntax.INDEXED_PARAMETERS);

    private SqliteSyntax() {}
}
