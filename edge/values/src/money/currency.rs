//! What the text beside an amount says of its currency.

/// ISO 4217's codes for money in use, with those lately replaced.
const CODES: &str = "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD \
    CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD \
    HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL \
    LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN \
    PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD \
    TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG";

/// Symbols, and the currencies that they can stand for. A longer symbol comes before one that it holds.
#[rustfmt::skip]
const SYMBOLS: [(&[&str], &str); 46] = [
    (&["US$", "US $", "U$S", "$US"], "USD"), (&["AU$", "AU $", "A$"], "AUD"), (&["CA$", "CDN$", "$CA"], "CAD"),
    (&["NZ$"], "NZD"), (&["HK$"], "HKD"), (&["SG$", "S$"], "SGD"), (&["MX$"], "MXN"), (&["NT$"], "TWD"),
    (&["RD$"], "DOP"), (&["R$"], "BRL"), (&["C$", "C $"], "CAD NIO"), (&["E£"], "EGP"),
    (&["CN¥", "RMB"], "CNY"), (&["JP¥", "円"], "JPY"),
    (&["$", "＄", "dollars", "dollar"], "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU BRL DOP CUP BBD BMD BND BSD BZD FJD GYD JMD KYD LRD NAD SBD SRD TTD XCD"),
    (&["¥", "￥"], "JPY CNY"), (&["元"], "CNY TWD HKD MOP"),
    (&["€", "euros", "euro", "eur"], "EUR"), (&["£", "￡"], "GBP"), (&["₹"], "INR"), (&["₽"], "RUB"),
    (&["₺", "TL"], "TRY"), (&["₴", "грн"], "UAH"), (&["₩", "￦", "원"], "KRW"), (&["₪"], "ILS"),
    (&["₫", "VNĐ", "đ"], "VND"), (&["฿", "บาท"], "THB"), (&["₱"], "PHP"), (&["₦"], "NGN"), (&["₸"], "KZT"),
    (&["₾"], "GEL"), (&["₼"], "AZN"), (&["֏"], "AMD"), (&["৳"], "BDT"), (&["zł"], "PLN"), (&["Kč"], "CZK"),
    (&["Ft"], "HUF"), (&["лв"], "BGN"), (&["Rp"], "IDR"), (&["RM"], "MYR"), (&["SFr", "Fr"], "CHF XAF XOF XPF"),
    (&["kr"], "SEK NOK DKK ISK"), (&["Rs", "₨"], "INR PKR LKR NPR MUR SCR"), (&["lei"], "RON MDL"),
    (&["рублей", "руб", "р"], "RUB BYN"),
    // A toman is ten rials, and has no code.
    (&["تومان"], ""),
];
/// Their amounts have three decimals.
pub(super) const IN_THOUSANDTHS: [&str; 6] = ["BHD", "JOD", "KWD", "LYD", "OMR", "TND"];

/// A symbol or a code that stands beside an amount.
#[derive(Clone, Copy)]
pub(super) struct Sign {
    /// The codes that it can stand for, with spaces between them.
    meanings: &'static str,
    pub(super) bytes: usize,
}

/// The ISO 4217 code that this text is.
pub fn currency_code(text: &str) -> Option<&'static str> {
    CODES.split(' ').find(|code| *code == text)
}

fn signs() -> impl Iterator<Item = (&'static str, &'static str)> {
    let symbols = SYMBOLS
        .iter()
        .flat_map(|(symbols, meanings)| symbols.iter().map(|symbol| (*symbol, *meanings)));
    CODES.split(' ').map(|code| (code, code)).chain(symbols)
}

/// A code is written in capitals, since many are words too.
fn is_written_as(text: &str, sign: &str, meanings: &str) -> bool {
    text == sign || sign != meanings && text.to_lowercase() == sign.to_lowercase()
}

impl Sign {
    pub(super) fn starting(text: &str) -> Option<Self> {
        signs().find_map(|(sign, meanings)| {
            let (own, rest) = text.split_at_checked(sign.len())?;
            let is_cut = own.ends_with(is_cased) && rest.starts_with(is_cased);
            (!is_cut && is_written_as(own, sign, meanings))
                .then_some(Self { meanings, bytes: sign.len() })
        })
    }

    pub(super) fn ending(text: &str) -> Option<Self> {
        signs().find_map(|(sign, meanings)| {
            let (rest, own) = text.split_at_checked(text.len().checked_sub(sign.len())?)?;
            let is_cut = own.starts_with(is_cased) && rest.ends_with(is_cased);
            (!is_cut && is_written_as(own, sign, meanings))
                .then_some(Self { meanings, bytes: sign.len() })
        })
    }
}

fn is_cased(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase()
}

/// The one currency that fits all the `signs`, or else the `usual` one if it fits.
pub(super) fn certain(signs: &[Sign], usual: Option<&'static str>) -> Option<&'static str> {
    let fits =
        |code: &&str| signs.iter().all(|sign| sign.meanings.split(' ').any(|own| own == *code));
    let named = signs.iter().map(|sign| sign.meanings).find(|meanings| meanings.len() == 3);
    named.or(usual).filter(fits)
}
