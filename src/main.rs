//! The entry point of the page. A native build only prints usage.

fn main() {
    #[cfg(target_arch = "wasm32")]
    headroom_web::mount_app();
    #[cfg(not(target_arch = "wasm32"))]
    eprintln!(
        "This binary runs only in a browser. Run `./dev serve` for the page, or `headroom` for \
         the command line."
    );
}
