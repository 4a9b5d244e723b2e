package dev.observer.internal.mysql.driver;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/** Lets a socket's handshake go on with an unknown certificate, which the login must then have the server prove. */
final class DeferringTrust extends X509ExtendedTrustManager {

    private final X509ExtendedTrustManager byDefault;
    private final Consumer<X509Certificate> toProve;

    DeferringTrust(X509ExtendedTrustManager byDefault, Consumer<X509Certificate> toProve) {
        this.byDefault = byDefault;
        this.toProve = toProve;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) {
        try {
            byDefault.checkServerTrusted(chain, type, socket);
        } catch (CertificateException unknown) {
            toProve.accept(chain[0]);
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        byDefault.checkServerTrusted(chain, type, engine);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        byDefault.checkServerTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        byDefault.checkClientTrusted(chain, type, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        byDefault.checkClientTrusted(chain, type, engine);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        byDefault.checkClientTrusted(chain, type);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return byDefault.getAcceptedIssuers();
    }
}
