package dev.observer.internal.sql;

import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A cursor over the tokens of SQL text. It skips white space and comments, and accepts any input. */
public final class Lexer {

    private enum Token {
        WORD,
        QUOTED_NAME,
        STRING,
        SYMBOL,
        END
    }

    private static final Pattern INDEXED_PARAMETER =
            Pattern.compile("(?:::)*+[\\w$\\P{ASCII}](?:[\\w$\\P{ASCII}]|::)*+\\([^)\\s]*+\\)?");
    /** What lies between two parts of one string: white space and line comments, with a line break among them. */
    private static final Pattern CONTINUATION =
            Pattern.compile("(?:[ \\t\\f]|--[^\\n\\r]*+)*+[\\n\\r](?:\\s|--[^\\n\\r]*+)*+'");

    private static final Pattern EXECUTABLE_COMMENT = Pattern.compile("/\\*M?!\\d*+");

    private final String text;
    private final Set<Syntax> syntax;
    private Token token = Token.END;
    private int start;
    private int end;
    private int depth;
    private boolean inExecutableComment;

    public Lexer(String text, Set<Syntax> syntax) {
        this.text = text;
        this.syntax = syntax;
    }

    /** Moves to the next token; false at the end of the text. */
    public boolean next() {
        if (is('(')) {
            depth++;
        }
        start = skipBlanks(end);
        end = start;
        token = start < text.length() ? scan(text.charAt(start)) : Token.END;
        if (is(')') && depth > 0) {
            depth--;
        }
        return token != Token.END;
    }

    /** Moves on by several tokens; false if the text ends first. */
    public boolean skip(int tokens) {
        return tokens == 0 || (next() && skip(tokens - 1));
    }

    /** Moves on to this keyword outside parentheses; false if the text ends first. */
    public boolean skipTo(String keyword) {
        while (depth > 0 || !is(keyword)) {
            if (!next()) {
                return false;
            }
        }
        return true;
    }

    public boolean is(String keyword) {
        return token == Token.WORD
                && end - start == keyword.length()
                && text.regionMatches(true, start, keyword, 0, end - start);
    }

    public boolean is(char symbol) {
        return token == Token.SYMBOL && text.charAt(start) == symbol;
    }

    public boolean isWord() {
        return token == Token.WORD;
    }

    public boolean isName() {
        return token == Token.WORD || token == Token.QUOTED_NAME;
    }

    public boolean isString() {
        return token == Token.STRING;
    }

    /** The token's text without its quotes. */
    public String name() {
        if (token != Token.QUOTED_NAME && token != Token.STRING) {
            return text.substring(start, end);
        }
        String quote = text.substring(start, start + 1);
        return text.substring(start + 1, Math.max(start + 1, end - 1))
                .replace(quote.equals("[") ? "]]" : quote + quote, quote);
    }

    public int start() {
        return start;
    }

    public int end() {
        return end;
    }

    /** How many parentheses enclose the token. A parenthesis does not enclose itself. */
    public int depth() {
        return depth;
    }

    private Token scan(char first) {
        if (first == '\'') {
            end = afterQuoted(start, syntax.contains(Syntax.BACKSLASH_ESCAPES));
            return Token.STRING;
        }
        if (first == '"' || (first == '`' && syntax.contains(Syntax.BACKTICK_NAMES))) {
            end = afterQuoted(start, first == '"' && syntax.contains(Syntax.DOUBLE_QUOTED_STRINGS));
            return Token.QUOTED_NAME;
        }
        if (first == '[' && syntax.contains(Syntax.BRACKET_NAMES)) {
            end = after("]", start);
            return Token.QUOTED_NAME;
        }
        if (syntax.contains(Syntax.DOLLAR_AND_ESCAPE_STRINGS) && scanSpecialString(first)) {
            return Token.STRING;
        }
        return scanWord(first);
    }

    private Token scanWord(char first) {
        end = start + 1;
        if (syntax.contains(Syntax.INDEXED_PARAMETERS) && "$@:#".indexOf(first) >= 0) {
            Matcher parameter = INDEXED_PARAMETER.matcher(text).region(end, text.length());
            end = parameter.lookingAt() ? parameter.end() : end;
        }
        if (!isWordPart(first) || first == '$') {
            return Token.SYMBOL;
        }
        while (end < text.length() && isWordPart(text.charAt(end))) {
            end++;
        }
        return Token.WORD;
    }

    private boolean scanSpecialString(char first) {
        if ((first == 'e' || first == 'E') && text.startsWith("'", start + 1)) {
            end = afterQuoted(start + 1, true);
            for (Matcher more = CONTINUATION.matcher(text);
                    more.region(end, text.length()).lookingAt(); ) {
                end = afterQuoted(more.end() - 1, true);
            }
            return true;
        }
        if (first != '$') {
            return false;
        }
        int at = start + 1;
        while (at < text.length() && text.charAt(at) != '$' && isWordPart(text.charAt(at))) {
            at++;
        }
        if (!text.startsWith("$", at) || isDigit(text.charAt(start + 1))) {
            return false;
        }
        end = after(text.substring(start, at + 1), at + 1);
        return true;
    }

    private int afterQuoted(int opening, boolean backslashes) {
        char quote = text.charAt(opening);
        int at = opening + 1;
        while (at < text.length()) {
            char c = text.charAt(at++);
            if (c == quote && (at == text.length() || text.charAt(at) != quote)) {
                return at;
            }
            if (c == quote || (backslashes && c == '\\')) {
                at++;
            }
        }
        return text.length();
    }

    private int skipBlanks(int from) {
        int at = from;
        while (at < text.length()) {
            char c = text.charAt(at);
            if (c <= ' ' || c == '\uFEFF') {
                at++;
            } else if (startsLineComment(at)) {
                at = afterLine(at);
            } else if (text.startsWith("/*", at)) {
                at = afterComment(at);
            } else if (inExecutableComment && text.startsWith("*/", at)) {
                inExecutableComment = false;
                at += 2;
            } else {
                break;
            }
        }
        return at;
    }

    private boolean startsLineComment(int at) {
        if (text.startsWith("--", at)) {
            return !syntax.contains(Syntax.HASH_COMMENTS) || at + 2 == text.length() || text.charAt(at + 2) <= ' ';
        }
        return text.charAt(at) == '#' && syntax.contains(Syntax.HASH_COMMENTS);
    }

    /** Of an executable one, it passes only the opening. */
    private int afterComment(int from) {
        if (syntax.contains(Syntax.EXECUTABLE_COMMENTS)) {
            Matcher opening = EXECUTABLE_COMMENT.matcher(text).region(from, text.length());
            if (opening.lookingAt()) {
                inExecutableComment = true;
                return opening.end();
            }
        }
        return syntax.contains(Syntax.NESTED_COMMENTS) ? afterNestedComment(from) : after("*/", from + 2);
    }

    private int afterLine(int from) {
        boolean returnEndsIt = syntax.contains(Syntax.NESTED_COMMENTS);
        int at = from;
        while (at < text.length() && text.charAt(at) != '\n' && !(returnEndsIt && text.charAt(at) == '\r')) {
            at++;
        }
        return at;
    }

    private int afterNestedComment(int from) {
        int open = 1;
        int at = from + 2;
        while (open > 0 && at < text.length()) {
            int step = text.startsWith("/*", at) ? 1 : text.startsWith("*/", at) ? -1 : 0;
            open += step;
            at += step == 0 ? 1 : 2;
        }
        return at;
    }

    private int after(String closing, int from) {
        int at = text.indexOf(closing, from);
        return at < 0 ? text.length() : at + closing.length();
    }

    private static boolean isWordPart(char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || c == '_' || c == '$' || c >= 0x80;
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }
}
