package dev.observer.internal.sql;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * An {@code INSERT … SELECT} or a {@code CREATE TABLE … AS}: which names go into which columns. Names are in lower case.
 *
 * @param target the table that it fills, as it is written
 * @param table the last part of that name
 * @param columns those that it lists, if any
 * @param names all that the query mentions
 */
public record CopyStatement(String target, String table, List<String> columns, Set<Source> sources, Set<String> names) {

    /** A source that stands for the columns of the query's only table, from its position on. */
    public static final String WHOLE_ROW = "*";

    /** A source that stands for any columns in any positions. */
    public static final String ANY_COLUMNS = "**";

    private static final Set<String> AFTER_LIST = Set.of("from", "union", "intersect", "except", "where", "returning");

    /** SQLite takes a string for a name where only a name can stand. */
    private static final Set<String> BEFORE_NAME = Set.of("from", "join", ".");

    /** A name in the expression for a column. The first column is 0; after a star, the last is -1. */
    public record Source(int position, String name) {}

    /** An item of a select list. {@code alias} is its last name. */
    private record Item(Set<String> names, String alias, boolean star) {}

    private record Token(String text, boolean isName, boolean isQuoted, int depth, int start, int end) {

        boolean is(String keywordOrSymbol) {
            return !isQuoted && text.equals(keywordOrSymbol);
        }
    }

    /** For any CREATE TABLE it gives the table, with sources only if there is a query. */
    public static Optional<CopyStatement> of(SqlStatement statement) {
        boolean creates = statement.verb().equals("create");
        if (!creates && !insertsFromQuery(statement)) {
            return Optional.empty();
        }
        List<Token> tokens = tokens(statement);
        int first = startOfName(tokens, creates ? "table" : "into");
        int last = first;
        while (is(tokens, last + 1, ".")) {
            last += 2;
        }
        if (last >= tokens.size()) {
            return Optional.empty();
        }
        List<String> columns = new ArrayList<>();
        int query = readColumns(tokens, last + (!creates && is(tokens, last + 1, "as") ? 3 : 1), columns);
        return Optional.of(new CopyStatement(
                statement
                        .text()
                        .substring(tokens.get(first).start(), tokens.get(last).end()),
                tokens.get(last).text(),
                columns,
                is(tokens, query, "values") ? Set.of() : sources(tokens, query),
                tokens.stream().filter(Token::isName).map(Token::text).collect(Collectors.toSet())));
    }

    public static boolean insertsFromQuery(SqlStatement statement) {
        return (statement.verb().equals("insert") || statement.verb().equals("replace"))
                && (statement.mentions("select") || statement.calls("select") || statement.mentions("table"));
    }

    private static int startOfName(List<Token> tokens, String keyword) {
        int at = 0;
        while (at < tokens.size() && !(tokens.get(at).depth() == 0 && is(tokens, at, keyword))) {
            at++;
        }
        return at + (is(tokens, at + 1, "if") && is(tokens, at + 2, "not") ? 4 : 1);
    }

    /** Returns where the list ends, which is {@code start} if there is none. */
    private static int readColumns(List<Token> tokens, int start, List<String> columns) {
        if (!is(tokens, start, "(") || is(tokens, start + 1, "select") || is(tokens, start + 1, "with")) {
            return start;
        }
        int at = start + 1;
        for (; at < tokens.size() && tokens.get(at).depth() > 0; at++) {
            if (tokens.get(at).depth() == 1 && (is(tokens, at - 1, "(") || is(tokens, at - 1, ","))) {
                columns.add(tokens.get(at).text());
            }
        }
        return at + 1;
    }

    /** The outermost select lists from {@code query} on give the positions. The others can only give a column an alias. */
    private static Set<Source> sources(List<Token> tokens, int query) {
        int depth = tokens.stream()
                .skip(query)
                .filter(token -> token.is("select") || token.is("table"))
                .mapToInt(Token::depth)
                .min()
                .orElse(-1);
        List<List<Item>> outer = new ArrayList<>();
        List<Item> inner = new ArrayList<>();
        for (int at = 0; at < tokens.size(); at++) {
            boolean outermost = at >= query && tokens.get(at).depth() == depth;
            if (is(tokens, at, "select") && outermost) {
                outer.add(items(tokens, at));
            } else if (is(tokens, at, "select")) {
                inner.addAll(items(tokens, at));
            } else if (is(tokens, at, "table") && outermost) {
                outer.add(List.of(new Item(Set.of(), "", true)));
            }
        }
        boolean oneTable = inner.isEmpty() && !joins(tokens, depth);
        Set<Source> sources = new HashSet<>();
        for (List<Item> items : outer) {
            boolean afterStar = false;
            for (int i = 0; i < items.size(); i++) {
                int position = afterStar ? i - items.size() : i;
                if (items.get(i).star()) {
                    sources.add(new Source(i, oneTable && !afterStar ? WHOLE_ROW : ANY_COLUMNS));
                    afterStar = true;
                } else {
                    behindAliases(items.get(i).names(), inner).forEach(name -> sources.add(new Source(position, name)));
                }
            }
        }
        return sources;
    }

    private static boolean joins(List<Token> tokens, int depth) {
        return tokens.stream()
                .filter(token -> token.depth() == depth)
                .dropWhile(token -> !token.is("from"))
                .takeWhile(token -> !token.is("by") && !token.is("conflict"))
                .anyMatch(token -> token.is("join") || token.is(","));
    }

    private static Set<String> behindAliases(Set<String> names, List<Item> inner) {
        Set<String> all = new HashSet<>(names);
        for (int known = 0; known < all.size(); ) {
            known = all.size();
            inner.stream().filter(item -> all.contains(item.alias())).forEach(item -> all.addAll(item.names()));
        }
        return all;
    }

    private static List<Item> items(List<Token> tokens, int select) {
        int depth = tokens.get(select).depth();
        List<Item> items = new ArrayList<>();
        Set<String> names = new HashSet<>();
        for (int at = select + 1; ; at++) {
            boolean ends = at == tokens.size()
                    || tokens.get(at).depth() < depth
                    || (tokens.get(at).depth() == depth
                            && AFTER_LIST.stream().anyMatch(tokens.get(at)::is)
                            && !is(tokens, at - 1, "distinct"));
            if (ends || (tokens.get(at).depth() == depth && is(tokens, at, ","))) {
                items.add(new Item(names, tokens.get(at - 1).text(), is(tokens, at - 1, "*")));
                names = new HashSet<>();
            } else if (tokens.get(at).isName()) {
                names.add(tokens.get(at).text());
            }
            if (ends) {
                return items;
            }
        }
    }

    private static boolean is(List<Token> tokens, int at, String text) {
        return at < tokens.size() && tokens.get(at).is(text);
    }

    /** Square brackets count as parentheses, for the commas of an array. */
    private static List<Token> tokens(SqlStatement statement) {
        List<Token> tokens = new ArrayList<>();
        int brackets = 0;
        for (Lexer lexer = statement.lexer(); lexer.next(); ) {
            brackets -= lexer.is(']') ? 1 : 0;
            boolean namesByString = lexer.isString()
                    && !tokens.isEmpty()
                    && BEFORE_NAME.stream().anyMatch(tokens.get(tokens.size() - 1)::is);
            tokens.add(new Token(
                    SqlText.fold(lexer.name()),
                    lexer.isName() || namesByString,
                    lexer.isString() || (lexer.isName() && !lexer.isWord()),
                    lexer.depth() + brackets,
                    lexer.start(),
                    lexer.end()));
            brackets += lexer.is('[') ? 1 : 0;
        }
        return tokens;
    }
}
