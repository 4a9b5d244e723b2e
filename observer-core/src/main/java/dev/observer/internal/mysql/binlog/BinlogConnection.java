package dev.observer.internal.mysql.binlog;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.network.ClientCapabilities;
import com.github.shyiko.mysql.binlog.network.ServerException;
import com.github.shyiko.mysql.binlog.network.protocol.ErrorPacket;
import com.github.shyiko.mysql.binlog.network.protocol.GreetingPacket;
import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.ResultSetRowPacket;
import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.SSLRequestCommand;
import dev.observer.internal.mysql.driver.Endpoint;
import dev.observer.internal.mysql.driver.Tls;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.SSLSocket;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** A connection that may ask for the binary log, which JDBC cannot. The client library frames the packets of the login and of queries. */
public final class BinlogConnection implements Closeable {

    static final int ERROR = 0xff;
    static final int END = 0xfe;

    private static final Log LOG = LogFactory.getLog(BinlogConnection.class);

    /** The server sends a heartbeat every second, so a longer silence is a broken line. */
    private static final int TIMEOUT_MILLIS = 10_000;

    private final Socket socket = new Socket();
    private @Nullable PacketChannel channel;
    private @Nullable X509Certificate toProve;

    /** It may be closed from another thread meanwhile. */
    public void logIn(Endpoint endpoint) throws IOException {
        connect(endpoint);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.setTcpNoDelay(true);
        PacketChannel opened = new PacketChannel(socket);
        channel = opened;
        byte[] first = checked(opened.read());
        GreetingPacket greeting = new GreetingPacket(first);
        boolean offered = (greeting.getServerCapabilities() & ClientCapabilities.SSL) != 0;
        Tls.Mode mode = endpoint.tls().mode();
        if (mode != Tls.Mode.DISABLED && (offered || mode != Tls.Mode.PREFERRED)) {
            if (!offered) {
                throw new IOException("the JDBC URL asks for TLS, and the server offers none");
            }
            SSLRequestCommand request = new SSLRequestCommand();
            request.setCollation(Authentication.COLLATION);
            opened.write(request);
            opened.upgradeToSSL(plain -> secured(plain, endpoint), null);
        }
        try {
            new Authentication(opened, endpoint, toProve).logIn(greeting);
        } catch (GeneralSecurityException failure) {
            throw new IOException("the password cannot be sent: " + failure, failure);
        }
        opened.authenticationComplete();
    }

    /** As the drivers do, it goes by the first of the host's addresses that will have it. */
    private void connect(Endpoint endpoint) throws IOException {
        InetAddress[] addresses = InetAddress.getAllByName(endpoint.host());
        InetAddress chosen = addresses[addresses.length - 1];
        for (int i = 0; i < addresses.length - 1; i++) {
            try (Socket probe = new Socket()) {
                probe.connect(new InetSocketAddress(addresses[i], endpoint.port()), TIMEOUT_MILLIS);
                chosen = addresses[i];
                break;
            } catch (IOException refused) {
                LOG.debug("Could not reach " + addresses[i] + ".", refused);
            }
        }
        socket.connect(new InetSocketAddress(chosen, endpoint.port()), TIMEOUT_MILLIS);
    }

    private SSLSocket secured(Socket plain, Endpoint endpoint) throws SocketException {
        try {
            return endpoint.tls().over(plain, endpoint.host(), certificate -> toProve = certificate);
        } catch (IOException | GeneralSecurityException failure) {
            SocketException unusable = new SocketException("the JDBC URL's key stores cannot be used: " + failure);
            unusable.initCause(failure);
            throw unusable;
        }
    }

    /** The columns of the first row, or none. */
    public List<String> query(String sql) throws IOException {
        return rows(sql).stream().findFirst().orElse(List.of());
    }

    List<List<String>> rows(String sql) throws IOException {
        PacketChannel open = requireNonNull(channel);
        open.write(new QueryCommand(sql));
        if (checked(open.read())[0] == 0) {
            return List.of();
        }
        List<List<String>> rows = new ArrayList<>();
        for (int ends = 0; ends < 2; ) {
            byte[] packet = checked(open.read());
            if ((packet[0] & 0xff) == END && packet.length < 9) {
                ends++;
            } else if (ends == 1) {
                rows.add(List.of(new ResultSetRowPacket(packet).getValues()));
            }
        }
        return rows;
    }

    /** Sends the request for the log, and returns the packets that follow. */
    Packets request(Command dump) throws IOException {
        PacketChannel open = requireNonNull(channel);
        open.write(dump);
        return new Packets(open.getInputStream(), socket.getInputStream());
    }

    /** The server's number for an error, or 0 if it is not the server's. */
    public static int errorCode(IOException failure) {
        return failure instanceof ServerException refusal ? refusal.getErrorCode() : 0;
    }

    static byte[] checked(byte[] packet) throws IOException {
        if ((packet[0] & 0xff) == ERROR) {
            throw error(Arrays.copyOfRange(packet, 1, packet.length));
        }
        return packet;
    }

    static IOException error(byte[] afterMarker) throws IOException {
        ErrorPacket error = new ErrorPacket(afterMarker);
        return new ServerException(error.getErrorMessage(), error.getErrorCode(), error.getSqlState());
    }

    /** Says goodbye first, or the server would log the connection as aborted. Not for one that has asked for the log. */
    public void quit() throws IOException {
        requireNonNull(channel).write(() -> new byte[] {1});
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException broken) {
            LOG.debug("Could not close the connection.", broken);
        }
    }
}
