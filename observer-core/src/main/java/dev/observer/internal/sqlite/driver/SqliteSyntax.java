package dev.observer.internal.sqlite.driver;

import dev.observer.internal.sql.Syntax;
import java.util.Set;

/** What SQLite's SQL has beyond the standard's. */
public final class SqliteSyntax {

    public static final Set<Syntax> SYNTAX =
            Set.of(Syntax.BRACKET_NAMES, Syntax.BACKTICK_NAMES, Syntax.TRIGGER_BODIES, Syntax.INDEXED_PARAMETERS);

    private SqliteSyntax() {}
}
