# cat of more pieces than fit in one kernel's arguments. Each piece has its own values, since fills depend on its name.
version: 1
define:
  - &a {shape: $a, fill: bits}
  - &b {shape: $b, view: $view, fill: bits}
  - &c {shape: $c, fill: bits}
  - &first-70
    {p0: *a, p1: *b, p2: *b, p3: *c, p4: *c, p5: *b, p6: *b, p7: *a, p8: *b, p9: *b, p10: *c, p11: *c, p12: *b,
     p13: *b, p14: *a, p15: *b, p16: *b, p17: *c, p18: *c, p19: *b, p20: *b, p21: *a, p22: *b, p23: *b, p24: *c,
     p25: *c, p26: *b, p27: *b, p28: *a, p29: *b, p30: *b, p31: *c, p32: *c, p33: *b, p34: *b, p35: *a, p36: *b,
     p37: *b, p38: *c, p39: *c, p40: *b, p41: *b, p42: *a, p43: *b, p44: *b, p45: *c, p46: *c, p47: *b, p48: *b,
     p49: *a, p50: *b, p51: *b, p52: *c, p53: *c, p54: *b, p55: *b, p56: *a, p57: *b, p58: *b, p59: *c, p60: *c,
     p61: *b, p62: *b, p63: *a, p64: *b, p65: *b, p66: *c, p67: *c, p68: *b, p69: *b}
  - &next-450
    {p70: *a, p71: *b, p72: *b, p73: *c, p74: *c, p75: *b, p76: *b, p77: *a, p78: *b, p79: *b, p80: *c, p81: *c,
     p82: *b, p83: *b, p84: *a, p85: *b, p86: *b, p87: *c, p88: *c, p89: *b, p90: *b, p91: *a, p92: *b, p93: *b,
     p94: *c, p95: *c, p96: *b, p97: *b, p98: *a, p99: *b, p100: *b, p101: *c, p102: *c, p103: *b, p104: *b, p105: *a,
     p106: *b, p107: *b, p108: *c, p109: *c, p110: *b, p111: *b, p112: *a, p113: *b, p114: *b, p115: *c, p116: *c,
     p117: *b, p118: *b, p119: *a, p120: *b, p121: *b, p122: *c, p123: *c, p124: *b, p125: *b, p126: *a, p127: *b,
     p128: *b, p129: *c, p130: *c, p131: *b, p132: *b, p133: *a, p134: *b, p135: *b, p136: *c, p137: *c, p138: *b,
     p139: *b, p140: *a, p141: *b, p142: *b, p143: *c, p144: *c, p145: *b, p146: *b, p147: *a, p148: *b, p149: *b,
     p150: *c, p151: *c, p152: *b, p153: *b, p154: *a, p155: *b, p156: *b, p157: *c, p158: *c, p159: *b, p160: *b,
     p161: *a, p162: *b, p163: *b, p164: *c, p165: *c, p166: *b, p167: *b, p168: *a, p169: *b, p170: *b, p171: *c,
     p172: *c, p173: *b, p174: *b, p175: *a, p176: *b, p177: *b, p178: *c, p179: *c, p180: *b, p181: *b, p182: *a,
     p183: *b, p184: *b, p185: *c, p186: *c, p187: *b, p188: *b, p189: *a, p190: *b, p191: *b, p192: *c, p193: *c,
     p194: *b, p195: *b, p196: *a, p197: *b, p198: *b, p199: *c, p200: *c, p201: *b, p202: *b, p203: *a, p204: *b,
     p205: *b, p206: *c, p207: *c, p208: *b, p209: *b, p210: *a, p211: *b, p212: *b, p213: *c, p214: *c, p215: *b,
     p216: *b, p217: *a, p218: *b, p219: *b, p220: *c, p221: *c, p222: *b, p223: *b, p224: *a, p225: *b, p226: *b,
     p227: *c, p228: *c, p229: *b, p230: *b, p231: *a, p232: *b, p233: *b, p234: *c, p235: *c, p236: *b, p237: *b,
     p238: *a, p239: *b, p240: *b, p241: *c, p242: *c, p243: *b, p244: *b, p245: *a, p246: *b, p247: *b, p248: *c,
     p249: *c, p250: *b, p251: *b, p252: *a, p253: *b, p254: *b, p255: *c, p256: *c, p257: *b, p258: *b, p259: *a,
     p260: *b, p261: *b, p262: *c, p263: *c, p264: *b, p265: *b, p266: *a, p267: *b, p268: *b, p269: *c, p270: *c,
     p271: *b, p272: *b, p273: *a, p274: *b, p275: *b, p276: *c, p277: *c, p278: *b, p279: *b, p280: *a, p281: *b,
     p282: *b, p283: *c, p284: *c, p285: *b, p286: *b, p287: *a, p288: *b, p289: *b, p290: *c, p291: *c, p292: *b,
     p293: *b, p294: *a, p295: *b, p296: *b, p297: *c, p298: *c, p299: *b, p300: *b, p301: *a, p302: *b, p303: *b,
     p304: *c, p305: *c, p306: *b, p307: *b, p308: *a, p309: *b, p310: *b, p311: *c, p312: *c, p313: *b, p314: *b,
     p315: *a, p316: *b, p317: *b, p318: *c, p319: *c, p320: *b, p321: *b, p322: *a, p323: *b, p324: *b, p325: *c,
     p326: *c, p327: *b, p328: *b, p329: *a, p330: *b, p331: *b, p332: *c, p333: *c, p334: *b, p335: *b, p336: *a,
     p337: *b, p338: *b, p339: *c, p340: *c, p341: *b, p342: *b, p343: *a, p344: *b, p345: *b, p346: *c, p347: *c,
     p348: *b, p349: *b, p350: *a, p351: *b, p352: *b, p353: *c, p354: *c, p355: *b, p356: *b, p357: *a, p358: *b,
     p359: *b, p360: *c, p361: *c, p362: *b, p363: *b, p364: *a, p365: *b, p366: *b, p367: *c, p368: *c, p369: *b,
     p370: *b, p371: *a, p372: *b, p373: *b, p374: *c, p375: *c, p376: *b, p377: *b, p378: *a, p379: *b, p380: *b,
     p381: *c, p382: *c, p383: *b, p384: *b, p385: *a, p386: *b, p387: *b, p388: *c, p389: *c, p390: *b, p391: *b,
     p392: *a, p393: *b, p394: *b, p395: *c, p396: *c, p397: *b, p398: *b, p399: *a, p400: *b, p401: *b, p402: *c,
     p403: *c, p404: *b, p405: *b, p406: *a, p407: *b, p408: *b, p409: *c, p410: *c, p411: *b, p412: *b, p413: *a,
     p414: *b, p415: *b, p416: *c, p417: *c, p418: *b, p419: *b, p420: *a, p421: *b, p422: *b, p423: *c, p424: *c,
     p425: *b, p426: *b, p427: *a, p428: *b, p429: *b, p430: *c, p431: *c, p432: *b, p433: *b, p434: *a, p435: *b,
     p436: *b, p437: *c, p438: *c, p439: *b, p440: *b, p441: *a, p442: *b, p443: *b, p444: *c, p445: *c, p446: *b,
     p447: *b, p448: *a, p449: *b, p450: *b, p451: *c, p452: *c, p453: *b, p454: *b, p455: *a, p456: *b, p457: *b,
     p458: *c, p459: *c, p460: *b, p461: *b, p462: *a, p463: *b, p464: *b, p465: *c, p466: *c, p467: *b, p468: *b,
     p469: *a, p470: *b, p471: *b, p472: *c, p473: *c, p474: *b, p475: *b, p476: *a, p477: *b, p478: *b, p479: *c,
     p480: *c, p481: *b, p482: *b, p483: *a, p484: *b, p485: *b, p486: *c, p487: *c, p488: *b, p489: *b, p490: *a,
     p491: *b, p492: *b, p493: *c, p494: *c, p495: *b, p496: *b, p497: *a, p498: *b, p499: *b, p500: *c, p501: *c,
     p502: *b, p503: *b, p504: *a, p505: *b, p506: *b, p507: *c, p508: *c, p509: *b, p510: *b, p511: *a, p512: *b,
     p513: *b, p514: *c, p515: *c, p516: *b, p517: *b, p518: *a, p519: *b}
  - &many
    op: cat
    dtype: [f16, f32, u8]
    cross: pairwise
    matrix:
      view: [contiguous, padded]
      pieces:
        - {label: rows, dim: 0, a: [1, 8], b: [1, 8], c: [1, 8]}
        - {label: ragged, dim: 1, a: [2, 3], b: [2, 1], c: [2, 4]}
        - {label: some-empty, dim: -2, a: [2, 2, 3], b: [2, 1, 3], c: [2, 0, 3]}
    attrs: {dim: $dim}
cases:
  - <<: *many
    name: cat/70-pieces
    about: cat of 70 inputs. Catches a kernel that takes 64 inputs per launch and mishandles the rest.
    inputs: *first-70

  - <<: *many
    name: cat/520-pieces
    about: cat of 520 inputs. Catches a kernel that takes 128, 256 or 512 inputs per launch and mishandles the rest.
    inputs: {<<: [*first-70, *next-450]}
