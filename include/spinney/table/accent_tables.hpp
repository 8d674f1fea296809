#pragma once

// From the Unicode Character Database 15.0, under the Unicode licence: the 941 characters that NFC
// composes of two others, Hangul aside, and the order of the marks that may stand among them.

#include <string_view>

namespace spinney::detail::accents {

// clang-format off

/// In rising order.
inline constexpr std::u32string_view composed =
    U"ÀÁÂÃÄÅÇÈÉÊËÌÍÎÏÑÒÓÔÕÖÙÚÛÜÝàáâãäåçèéêëìíîïñòóôõöùúûüýÿĀāĂăĄąĆćĈĉĊċČčĎďĒēĔĕĖėĘęĚěĜĝĞğĠġĢģĤĥĨĩĪ"
    U"īĬĭĮįİĴĵĶķĹĺĻļĽľŃńŅņŇňŌōŎŏŐőŔŕŖŗŘřŚśŜŝŞşŠšŢţŤťŨũŪūŬŭŮůŰűŲųŴŵŶŷŸŹźŻżŽžƠơƯưǍǎǏǐǑǒǓǔǕǖǗǘǙǚǛǜǞǟǠ"
    U"ǡǢǣǦǧǨǩǪǫǬǭǮǯǰǴǵǸǹǺǻǼǽǾǿȀȁȂȃȄȅȆȇȈȉȊȋȌȍȎȏȐȑȒȓȔȕȖȗȘșȚțȞȟȦȧȨȩȪȫȬȭȮȯȰȱȲȳ\u0385ΆΈΉΊΌΎΏΐΪΫάέήίΰϊϋό"
    U"ύώϓϔЀЁЃЇЌЍЎЙйѐёѓїќѝўѶѷӁӂӐӑӒӓӖӗӚӛӜӝӞӟӢӣӤӥӦӧӪӫӬӭӮӯӰӱӲӳӴӵӸӹ\u0622\u0623\u0624\u0625\u0626\u06C0"
    U"\u06C2\u06D3\u0929\u0931\u0934\u09CB\u09CC\u0B48\u0B4B\u0B4C\u0B94\u0BCA\u0BCB\u0BCC\u0C48"
    U"\u0CC0\u0CC7\u0CC8\u0CCA\u0CCB\u0D4A\u0D4B\u0D4C\u0DDA\u0DDC\u0DDD\u0DDE\u1026\u1B06\u1B08"
    U"\u1B0A\u1B0C\u1B0E\u1B12\u1B3B\u1B3D\u1B40\u1B41\u1B43ḀḁḂḃḄḅḆḇḈḉḊḋḌḍḎḏḐḑḒḓḔḕḖḗḘḙḚḛḜḝḞḟḠḡḢḣḤḥ"
    U"ḦḧḨḩḪḫḬḭḮḯḰḱḲḳḴḵḶḷḸḹḺḻḼḽḾḿṀṁṂṃṄṅṆṇṈṉṊṋṌṍṎṏṐṑṒṓṔṕṖṗṘṙṚṛṜṝṞṟṠṡṢṣṤṥṦṧṨṩṪṫṬṭṮṯṰṱṲṳṴṵṶṷṸṹṺṻṼṽṾṿẀẁ"
    U"ẂẃẄẅẆẇẈẉẊẋẌẍẎẏẐẑẒẓẔẕẖẗẘẙẛẠạẢảẤấẦầẨẩẪẫẬậẮắẰằẲẳẴẵẶặẸẹẺẻẼẽẾếỀềỂểỄễỆệỈỉỊịỌọỎỏỐốỒồỔổỖỗỘộỚớỜờỞởỠỡỢ"
    U"ợỤụỦủỨứỪừỬửỮữỰựỲỳỴỵỶỷỸỹἀἁἂἃἄἅἆἇἈἉἊἋἌἍἎἏἐἑἒἓἔἕἘἙἚἛἜἝἠἡἢἣἤἥἦἧἨἩἪἫἬἭἮἯἰἱἲἳἴἵἶἷἸἹἺἻἼἽἾἿὀὁὂὃὄὅὈὉὊ"
    U"ὋὌὍὐὑὒὓὔὕὖὗὙὛὝὟὠὡὢὣὤὥὦὧὨὩὪὫὬὭὮὯὰὲὴὶὸὺὼᾀᾁᾂᾃᾄᾅᾆᾇᾈᾉᾊᾋᾌᾍᾎᾏᾐᾑᾒᾓᾔᾕᾖᾗᾘᾙᾚᾛᾜᾝᾞᾟᾠᾡᾢᾣᾤᾥᾦᾧᾨᾩᾪᾫᾬᾭᾮᾯᾰᾱᾲᾳᾴᾶ"
    U"ᾷᾸᾹᾺᾼ\u1FC1ῂῃῄῆῇῈῊῌ\u1FCD\u1FCE\u1FCFῐῑῒῖῗῘῙῚ\u1FDD\u1FDE\u1FDFῠῡῢῤῥῦῧῨῩῪῬ\u1FEDῲῳῴῶῷῸῺῼ"
    U"\u219A\u219B\u21AE\u21CD\u21CE\u21CF\u2204\u2209\u220C\u2224\u2226\u2241\u2244\u2247\u2249"
    U"\u2260\u2262\u226D\u226E\u226F\u2270\u2271\u2274\u2275\u2278\u2279\u2280\u2281\u2284\u2285"
    U"\u2288\u2289\u22AC\u22AD\u22AE\u22AF\u22E0\u22E1\u22E2\u22E3\u22EA\u22EB\u22EC\u22ED\u304C"
    U"\u304E\u3050\u3052\u3054\u3056\u3058\u305A\u305C\u305E\u3060\u3062\u3065\u3067\u3069\u3070"
    U"\u3071\u3073\u3074\u3076\u3077\u3079\u307A\u307C\u307D\u3094\u309E\u30AC\u30AE\u30B0\u30B2"
    U"\u30B4\u30B6\u30B8\u30BA\u30BC\u30BE\u30C0\u30C2\u30C5\u30C7\u30C9\u30D0\u30D1\u30D3\u30D4"
    U"\u30D6\u30D7\u30D9\u30DA\u30DC\u30DD\u30F4\u30F7\u30F8\u30F9\u30FA\u30FE\U0001109A\U0001109C"
    U"\U000110AB\U0001112E\U0001112F\U0001134B\U0001134C\U000114BB\U000114BC\U000114BE\U000115BA"
    U"\U000115BB\U00011938";

/// The first part of each, which may itself be composed.
inline constexpr std::u32string_view bases =
    U"AAAAAACEEEEIIIINOOOOOUUUUYaaaaaaceeeeiiiinooooouuuuyyAaAaAaCcCcCcCcDdEeEeEeEeEeGgGgGgGgHhIiI"
    U"iIiIiIJjKkLlLlLlNnNnNnOoOoOoRrRrRrSsSsSsSsTtTtUuUuUuUuUuUuWwYyYZzZzZzOoUuAaIiOoUuÜüÜüÜüÜüÄäȦ"
    U"ȧÆæGgKkOoǪǫƷʒjGgNnÅåÆæØøAaAaEeEeIiIiOoOoRrRrUuUuSsTtHhAaEeÖöÕõOoȮȯYy\u00A8ΑΕΗΙΟΥΩϊΙΥαεηιϋιυο"
    U"υωϒϒЕЕГІКИУИиеегікиуѴѵЖжАаАаЕеӘәЖжЗзИиИиОоӨөЭэУуУуУуЧчЫы\u0627\u0627\u0648\u0627\u064A\u06D5"
    U"\u06C1\u06D2\u0928\u0930\u0933\u09C7\u09C7\u0B47\u0B47\u0B47\u0B92\u0BC6\u0BC7\u0BC6\u0C46"
    U"\u0CBF\u0CC6\u0CC6\u0CC6\u0CCA\u0D46\u0D47\u0D46\u0DD9\u0DD9\u0DDC\u0DD9\u1025\u1B05\u1B07"
    U"\u1B09\u1B0B\u1B0D\u1B11\u1B3A\u1B3C\u1B3E\u1B3F\u1B42AaBbBbBbÇçDdDdDdDdDdĒēĒēEeEeȨȩFfGgHhHh"
    U"HhHhHhIiÏïKkKkKkLlḶḷLlLlMmMmMmNnNnNnNnÕõÕõŌōŌōPpPpRrRrṚṛRrSsSsŚśŠšṢṣTtTtTtTtUuUuUuŨũŪūVvVvWw"
    U"WwWwWwWwXxXxYyZzZzZzhtwyſAaAaÂâÂâÂâÂâẠạĂăĂăĂăĂăẠạEeEeEeÊêÊêÊêÊêẸẹIiIiOoOoÔôÔôÔôÔôỌọƠơƠơƠơƠơƠ"
    U"ơUuUuƯưƯưƯưƯưƯưYyYyYyYyααἀἁἀἁἀἁΑΑἈἉἈἉἈἉεεἐἑἐἑΕΕἘἙἘἙηηἠἡἠἡἠἡΗΗἨἩἨἩἨἩιιἰἱἰἱἰἱΙΙἸἹἸἹἸἹοοὀὁὀὁΟΟὈ"
    U"ὉὈὉυυὐὑὐὑὐὑΥὙὙὙωωὠὡὠὡὠὡΩΩὨὩὨὩὨὩαεηιουωἀἁἂἃἄἅἆἇἈἉἊἋἌἍἎἏἠἡἢἣἤἥἦἧἨἩἪἫἬἭἮἯὠὡὢὣὤὥὦὧὨὩὪὫὬὭὮὯααὰαάα"
    U"ᾶΑΑΑΑ\u00A8ὴηήηῆΕΗΗ\u1FBF\u1FBF\u1FBFιιϊιϊΙΙΙ\u1FFE\u1FFE\u1FFEυυϋρρυϋΥΥΥΡ\u00A8ὼωώωῶΟΩΩ"
    U"\u2190\u2192\u2194\u21D0\u21D4\u21D2\u2203\u2208\u220B\u2223\u2225\u223C\u2243\u2245\u2248"
    U"\u003D\u2261\u224D\u003C\u003E\u2264\u2265\u2272\u2273\u2276\u2277\u227A\u227B\u2282\u2283"
    U"\u2286\u2287\u22A2\u22A8\u22A9\u22AB\u227C\u227D\u2291\u2292\u22B2\u22B3\u22B4\u22B5\u304B"
    U"\u304D\u304F\u3051\u3053\u3055\u3057\u3059\u305B\u305D\u305F\u3061\u3064\u3066\u3068\u306F"
    U"\u306F\u3072\u3072\u3075\u3075\u3078\u3078\u307B\u307B\u3046\u309D\u30AB\u30AD\u30AF\u30B1"
    U"\u30B3\u30B5\u30B7\u30B9\u30BB\u30BD\u30BF\u30C1\u30C4\u30C6\u30C8\u30CF\u30CF\u30D2\u30D2"
    U"\u30D5\u30D5\u30D8\u30D8\u30DB\u30DB\u30A6\u30EF\u30F0\u30F1\u30F2\u30FD\U00011099\U0001109B"
    U"\U000110A5\U00011131\U00011132\U00011347\U00011347\U000114B9\U000114B9\U000114B9\U000115B8"
    U"\U000115B9\U00011935";

/// The second part of each, as its place among the `marks`, counted from '#'.
inline constexpr std::string_view mark_places =
    "#$%&*,8#$%*#$%*&#$%&*#$%*$#$%&*,8#$%*#$%*&#$%&*#$%*$*''((99$$%%))....''(())99..%%(())88%%&&'"
    "'((99)%%88$$88..$$88..''((--$$88..$$%%88..88..&&''((,,--99%%%%*$$))..3333........''$$..##'''"
    "'''....99''...$$##$$$$$$//00//00//00//00//00//007777..))88''''))''''$$$$$$$$$**$$$$$**$$$$*#"
    "*$*$#(((#*$*$#(//((((**((******''********''**--****ABBCBBBBDDDEFHGIKJJKLNNOMNPPQRSRTUVVVVVVV"
    "VVVV66))44==$$))44==88::##$$::<<(())''))44**88;;<<$$$$44==44''==::$$))44))44==::$$**##$$$$))"
    "))44''==))44))))))))44==::55<<::$$**&&44##$$**))44))**))%%44===*,,)44++$$##++&&%%$$##++&&((4"
    "4++&&$$##++&&%%++4444++$$##++&&%%$$##++&&4444++$$##++&&44##44++&&12##$$\?\?12##$$\?\?12##$$1"
    "2##$$12##$$\?\?12##$$\?\?12##$$\?\?12##$$\?\?12##$$12##$$12##$$\?\?2#$\?12##$$\?\?12##$$\?\?"
    "#######@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@('@@@\?@('#@\?@@@\?@##@#$\?('#\?\?('#"
    "#$\?('#12\?\?('#2#@@@\?@##@>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>WWWWWWWWWWWWWWWWXWXWX"
    "WXWXWWWWWWWWWWWWWWWWWWXWXWXWXWXWWWWWWYYYZZ[\\^]_``a";

inline constexpr std::u32string_view marks =
    U"\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u0309\u030A\u030B\u030C\u030F\u0311\u0313"
    U"\u0314\u031B\u0323\u0324\u0325\u0326\u0327\u0328\u032D\u032E\u0330\u0331\u0338\u0342\u0345"
    U"\u0653\u0654\u0655\u093C\u09BE\u09D7\u0B3E\u0B56\u0B57\u0BBE\u0BD7\u0C56\u0CC2\u0CD5\u0CD6"
    U"\u0D3E\u0D57\u0DCA\u0DCF\u0DDF\u102E\u1B35\u3099\u309A\U000110BA\U00011127\U0001133E"
    U"\U00011357\U000114B0\U000114BA\U000114BD\U000115AF\U00011930";

/// A letter for each combining class, in their order, or a space for class 0: from U+0300, and from
/// U+064B.
inline constexpr std::string_view latin_classes =
    "nnnnnnnnnnnnnnnnnnnnnommmmolmmmmmkkmmmmkkmmmmmmmmmmmaaaaammmmnnnnnnnnrnmmmnnnmm nnnmmmmnommn"
    "pqqpqqpnnnnnnnnnnnnn";
inline constexpr std::string_view arabic_classes =
    "bcdefghinnmmnnnnnmnnm                j";

// clang-format on

}  // namespace spinney::detail::accents
